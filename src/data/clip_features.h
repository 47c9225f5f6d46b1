#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "audio/mel.h"
#include "audio/pauses.h"
#include "audio/wave.h"
#include "config/recipe.h"
#include "corpus/manifest.h"
#include "data/dataset.h"
#include "data/feature_cache.h"

namespace tacodca::data {

class Recording;

/// The outcome of looking at one row's sound.
struct Clip {
  std::string key;  ///< Equal for clips with the same sound.
  ClipFacts facts;
  bool reused = false;
  std::string fault_kind;  ///< Set, with `fault`, when there are no facts.
  std::string fault;
};

struct Examined {
  std::vector<corpus::Row> rows;          ///< In the order given, with cues joined into sentences.
  std::vector<Clip> clips;                ///< One for each row.
  std::vector<corpus::Problem> problems;  ///< Problems with subtitle cues that gave no row.
};

/// Turns recordings into mels, through the cache. Const members may be called from several threads.
class Features {
 public:
  explicit Features(const config::Recipe& recipe);

  /// Measures the sound of every row, and caches it. A recording cut into many segments is decoded once.
  Examined examine(std::vector<corpus::Row> rows, bool with_mels, int threads) const;

  const audio::MelSettings& settings() const { return settings_.mel; }

  /// These give the whole clip, also for a piece of it. When one has to decode a recording, it caches all the
  /// dataset's segments of it.
  audio::Spectrogram mel(const Utterance& utterance, const Dataset& dataset) const;
  std::vector<float> samples(const Utterance& utterance, const Dataset& dataset) const;

 private:
  Examined examine_recording(std::vector<corpus::Row> rows, bool with_mels) const;
  std::vector<audio::Pause> pauses_of(Recording& recording) const;
  Clip examine_clip(Recording& recording, const corpus::Row& row, bool with_mel) const;
  std::string key_of(const Recording& recording, double start_seconds, double end_seconds) const;
  CacheEntry compute(Recording& recording, double start_seconds, double end_seconds, bool with_mel) const;
  /// Filters, resamples, trims and levels.
  audio::Wave clean(audio::Wave wave, double* trim_start_seconds = nullptr) const;
  /// Throws if the file no longer holds what was checked.
  Recording reopen(const Utterance& utterance) const;

  config::AudioSettings settings_;
  double max_seconds_;
  bool with_pitch_;
  std::uint64_t settings_hash_;
  audio::MelExtractor extractor_;
  FeatureCache cache_;
  /// Held on a cache miss, so that threads which miss the same recording decode it once.
  mutable std::mutex refilling_;
};

}  // namespace tacodca::data
