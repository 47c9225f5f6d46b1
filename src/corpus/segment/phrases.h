#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "audio/gaussians.h"
#include "audio/pauses.h"

namespace tacodca::corpus {

inline constexpr double kPhraseFramesPerSecond = 50;
inline constexpr int kFolds = 8;
using audio::kCepstralFeatures;

/// The sound between two pauses.
struct Phrase {
  int recording = 0;
  audio::Pause before;
  audio::Pause after;
  /// [frames, kCepstralFeatures], in standard deviations. Empty for a sound too long to be a phrase, such as
  /// music.
  std::vector<float> features;
  int fold = 0;  ///< Its cross-validation fold: under kFolds, and different from its neighbours'.

  int frames() const { return static_cast<int>(features.size() / kCepstralFeatures); }
  double seconds() const { return after.start - before.end; }
};

long count_frames(std::span<const Phrase> phrases);

/// Decodes the file a block at a time. Throws audio::AudioError.
std::vector<Phrase> read_phrases(const std::filesystem::path& file, int recording);

}  // namespace tacodca::corpus
