#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tacodca/audio.h"

namespace tacodca::data {

/// What decoding a clip showed. Stored as it is in memory, so every field is eight bytes wide.
struct ClipFacts {
  double seconds = 0;  ///< The clip's length before trimming.
  double kept_seconds = 0;
  double trim_start_seconds = 0;
  double clipped_share = 0;
  double bandwidth_hz = 0;
  double longest_pause_seconds = 0;
  double start_db = 0;  ///< As in audio::Inspection.
  double end_db = 0;
  double loudness_lufs = 0;      ///< The loudness after cleaning, as the clip is trained on.
  double full_scale = 1;         ///< As in audio::DecodedAudio.
  std::int64_t sample_rate = 0;  ///< The file's own rate, before resampling.
  std::int64_t frames = 0;
  std::int64_t silent = 0;
};

struct CacheEntry {
  ClipFacts facts;
  audio::Spectrogram mel;  ///< Empty when only `check` has seen the clip.
};

/// A file for each clip, named by a hash of its sound and of the settings, so an entry is never out of date.
/// Entries appear atomically and carry a checksum: threads and processes may share a folder without locks.
class FeatureCache {
 public:
  /// An empty `folder` means $XDG_CACHE_HOME/tacodca, or else ~/.cache/tacodca.
  explicit FeatureCache(const std::filesystem::path& folder);

  /// Nothing if the entry is missing or damaged.
  std::optional<CacheEntry> load(const std::string& key) const;
  /// Throws io::InputError, naming data.cache_dir, if the folder cannot be written.
  void store(const std::string& key, const CacheEntry& entry) const;

  /// The same for a plain list of numbers, such as samples.
  std::optional<std::vector<float>> load_values(const std::string& key) const;
  void store_values(const std::string& key, std::vector<float> values) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace tacodca::data
