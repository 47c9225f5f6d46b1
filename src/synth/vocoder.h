#pragma once

#include <memory>
#include <string>

#include "audio/chunked_vocoder.h"
#include "audio/settings.h"
#include "audio/wave.h"

namespace tacodca::synth {

class HifiGan;

inline constexpr const char* kGriffinLim = "griffin-lim";

/// What turns mels into sound.
class Vocoder {
 public:
  /// `name` is kGriffinLim or a vocoder file. Throws io::InputError, naming each field, if that file was made
  /// for other mels than these.
  explicit Vocoder(const audio::MelSettings& settings, const std::string& name = kGriffinLim,
                   const std::string& device = "cpu");

  /// The mels that a vocoder file was made for.
  static audio::MelSettings settings_of(const std::string& file);

  /// Returns frames * hop samples.
  audio::Wave operator()(const audio::Spectrogram& mel) const;
  /// For frames that are still coming. It must not outlive this.
  audio::ChunkedVocoder in_chunks(int chunk_frames) const;
  /// Whether one call already uses every thread.
  bool is_neural() const { return network_ != nullptr; }

 private:
  audio::MelSettings settings_;
  std::shared_ptr<const HifiGan> network_;
};

}  // namespace tacodca::synth
