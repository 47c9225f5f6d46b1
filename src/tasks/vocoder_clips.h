#pragma once

#include <span>

#include "audio/fundamental_phase.h"
#include "data/dataset.h"
#include "models/voice.h"

namespace tacodca::tasks {

/// A recording, with all that the vocoder learns from it.
struct VocoderClip {
  const data::Utterance* utterance = nullptr;
  audio::Wave wave;
  audio::PitchTrack pitch;
  audio::FundamentalPhase phase;
  audio::Spectrogram mel;
  audio::Spectrogram predicted_mel;  ///< The acoustic model's mel, under teacher forcing.
  /// For each frame, whether it is loud and mostly under 1 kHz. Creak has no pitch to track, but as noise it
  /// sounds hoarse, so it is spoken with pulses too.
  std::vector<bool> sonorant;
};

/// Loads as many of `utterances` as fit in `max_samples`: the same ones every time, and at least one.
std::vector<VocoderClip> load_vocoder_clips(const model::Voice& voice, const data::Dataset& dataset,
                                            const std::vector<const data::Utterance*>& utterances,
                                            std::int64_t max_samples, int threads, bool show_progress);

}  // namespace tacodca::tasks
