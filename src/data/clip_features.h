#pragma once

#include <span>
#include <string>
#include <vector>

#include "audio/mel.h"
#include "audio/wave.h"
#include "config/recipe.h"
#include "corpus/manifest.h"
#include "data/dataset.h"
#include "data/feature_cache.h"

namespace tacodca::data {

/// The outcome of looking at one row's sound.
struct Clip {
  std::string key;  ///< Equal for clips with the same sound.
  ClipFacts facts;
  bool reused = false;
  std::string fault_kind;  ///< Set, with `fault`, when there are no facts.
  std::string fault;
};

/// Recordings to mels, through the cache. Const members may be called from several threads.
class Features {
 public:
  explicit Features(const config::Recipe& recipe);

  /// A Clip for each row, in order. A recording cut into many segments is decoded once.
  std::vector<Clip> examine(std::span<const corpus::Row> rows, bool with_mels, int threads) const;

  audio::Spectrogram mel(const Utterance& utterance) const;
  std::vector<float> samples(const Utterance& utterance) const;

 private:
  class Recording;

  Clip examine_clip(Recording& recording, const corpus::Row& row, bool with_mel) const;
  std::string key_of(const Recording& recording, double start_seconds, double end_seconds) const;
  CacheEntry compute(audio::Wave wave, bool with_mel) const;
  /// Resamples, trims and levels.
  audio::Wave clean(audio::Wave wave, double* trim_start_seconds = nullptr) const;
  /// Throws if the file no longer holds what was checked.
  audio::Wave reread(const Utterance& utterance) const;

  config::AudioSettings settings_;
  double max_seconds_;
  std::uint64_t settings_hash_;
  audio::MelExtractor extractor_;
  FeatureCache cache_;
};

}  // namespace tacodca::data
