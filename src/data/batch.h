#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tacodca/audio.h"

namespace tacodca::data {

/// How far a recording falls short of a studio's. Both are 0 there, and about 1 for an ordinary poor one.
struct RecordingCondition {
  float narrowness = 0;  ///< 1 if the top tenth of the bands is empty.
  float noise = 0;
};

/// What the model is told of an utterance beside its text. It travels whole from a clip or a request to
/// Tacotron2::encode, which alone reads its parts.
struct Conditioning {
  int speaker = 0;               ///< The speaker's place among the voice's speakers.
  RecordingCondition recording;  ///< A request leaves it at a studio's.
};

/// An utterance as the model sees it.
struct Example {
  std::string id;
  std::vector<std::int32_t> tokens;
  audio::Spectrogram mel;
  std::uint64_t dropout_seed = 0;  ///< All its dropout masks derive from this, whatever batch it is in.
  Conditioning conditioning;
  /// [frames], or empty: the place in `tokens` of the one being spoken, by a forced alignment.
  std::vector<std::int32_t> spoken_tokens;
  bool forces_attention = false;  ///< The decoder then reads those tokens, and not what attention chooses.
  /// [frames], or empty: which of the `classifier`'s columns is being spoken.
  std::vector<std::int32_t> phone_states;
  std::shared_ptr<const std::vector<float>> classifier;  ///< See audio::SharedCovariance::discriminant.
};

/// Never padded: the model joins the examples end to end.
using Batch = std::span<const Example>;

inline std::int64_t frame_count(Batch batch) {
  std::int64_t frames = 0;
  for (const Example& example : batch) frames += example.mel.frames;
  return frames;
}

}  // namespace tacodca::data
