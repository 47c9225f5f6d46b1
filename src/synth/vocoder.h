#pragma once

// What the project's own code needs of vocoders, beyond <tacodca/synth.h>.

#include "tacodca/synth.h"

namespace tacodca::synth {

inline constexpr double kMaxSemitones = 12;

/// What every front end says of a voice that lacks a vocoder.
inline constexpr const char* kGriffinLimNotice =
    "this voice has no vocoder, so it speaks through Griffin-Lim, which sounds metallic; train one with "
    "`tacodca train --vocoder-only`, or if this file was copied out of a run that has one, use that run";

/// A voice's or a run's own vocoder, or null if it has none.
std::shared_ptr<const Vocoder> load_own_vocoder(const audio::MelSettings& settings,
                                                const std::filesystem::path& model,
                                                const std::string& device);

/// A HiFi-GAN or a voice's vocoder, whatever mels it was made for.
std::shared_ptr<const Vocoder> load_vocoder_file(const std::string& name, const std::string& device = "cpu");

/// A source-filter vocoder that multiplies 16-bit integers on the CPU. Any other kind is returned as it is.
std::shared_ptr<const Vocoder> in_integers(std::shared_ptr<const Vocoder> vocoder);

/// Throws io::InputError beyond kMaxSemitones, or for any shift by a vocoder that has no pitch of its own.
void require_pitch(const Vocoder& vocoder, double semitones);

}  // namespace tacodca::synth
