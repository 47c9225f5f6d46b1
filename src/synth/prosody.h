#pragma once

// A sentence is decoded whole, so that it keeps its melody. Its markup is then applied to the frames.

#include <span>
#include <vector>

#include "synth/vocoder.h"
#include "text/documents/document.h"

namespace tacodca::synth {

/// The prosody from this frame on, until the next change.
struct ProsodyChange {
  int frame = 0;
  text::Prosody prosody;
};

/// Gives each stretch of `mel` its rate, and moves the changes and `times`, which are in frames, with it.
/// The changes are in order from frame 0.
void apply_rates(audio::Spectrogram& mel, std::span<ProsodyChange> changes, std::span<double> times);

/// The frames × hop samples of `mel`, at each stretch's pitch and volume. `semitones` is added to every
/// pitch. A vocoder that has no pitch of its own keeps the voice's.
std::vector<float> vocode_with(const audio::Spectrogram& mel, std::span<const ProsodyChange> changes,
                               const Vocoder& vocoder, double semitones);

}  // namespace tacodca::synth
