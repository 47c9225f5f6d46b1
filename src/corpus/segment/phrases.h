#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "audio/pauses.h"

namespace tacodca::corpus {

inline constexpr double kPhraseFramesPerSecond = 50;
/// Thirteen mel cepstra, and their slopes.
inline constexpr int kCepstralFeatures = 26;

/// The manner of articulation, as far as a frame's spectrum shows it in any voice.
enum Manner : std::uint8_t { kVowel, kSonorant, kClosure, kFricative, kManners };

/// The sound between two pauses.
struct Phrase {
  int recording = 0;
  audio::Pause before;
  audio::Pause after;
  std::vector<Manner> manners;  ///< [frames]. Empty for a sound too long to be a phrase, such as music.
  std::vector<float> features;  ///< [frames, kCepstralFeatures], less the recording's mean.

  int frames() const { return static_cast<int>(manners.size()); }
  double seconds() const { return after.start - before.end; }
};

/// Decodes the file a block at a time. Throws audio::AudioError.
std::vector<Phrase> read_phrases(const std::filesystem::path& file, int recording);

}  // namespace tacodca::corpus
