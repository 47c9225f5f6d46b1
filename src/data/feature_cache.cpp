#include "data/feature_cache.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <span>

#include "io/error.h"
#include "io/file.h"
#include "io/hash.h"

namespace tacodca::data {
namespace {

namespace fs = std::filesystem;

/// Followed by the mel, float32 [frames, bands], and then by its pitch, if it has any.
struct Header {
  std::uint64_t checksum = 0;
  std::int64_t bands = 0;  ///< 0 without a mel.
  ClipFacts facts;
};

/// Covers the key too, so that an entry under the wrong name counts as damaged.
std::uint64_t checksum_of(const std::string& key, Header header, const audio::Spectrogram& mel) {
  header.checksum = 0;
  io::Hasher hasher;
  hasher.update_field(key).update(std::as_bytes(std::span(&header, 1)));
  hasher.update(std::as_bytes(std::span(mel.values)));
  return hasher.update(std::as_bytes(std::span(mel.pitch))).digest();
}

fs::path default_folder() {
  const auto absolute_variable = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && value[0] == '/' ? fs::path(value) : fs::path();
  };
  if (const fs::path cache = absolute_variable("XDG_CACHE_HOME"); !cache.empty()) return cache / "tacodca";
  if (const fs::path home = absolute_variable("HOME"); !home.empty()) return home / ".cache/tacodca";
  return fs::temp_directory_path() / fmt::format("tacodca-{}", getuid());
}

}  // namespace

FeatureCache::FeatureCache(const fs::path& folder) : folder_(folder.empty() ? default_folder() : folder) {}

fs::path FeatureCache::path_of(const std::string& key) const {
  return folder_ / "clips" / key.substr(0, 2) / key;
}

std::optional<CacheEntry> FeatureCache::load(const std::string& key) const {
  std::ifstream file(path_of(key), std::ios::binary | std::ios::ate);
  const std::int64_t bytes = static_cast<std::int64_t>(file.tellg()) - std::int64_t{sizeof(Header)};
  Header header;
  if (!file.seekg(0).read(reinterpret_cast<char*>(&header), sizeof(header))) return std::nullopt;

  // The sizes are believed only if the file bears them out.
  const std::int64_t frames = header.facts.frames;
  if (frames < 0 || frames > INT32_MAX || header.bands < 0 || header.bands > UINT16_MAX) return std::nullopt;
  const std::int64_t mel_bytes = frames * header.bands * std::int64_t{sizeof(float)};
  const std::int64_t pitch_bytes = bytes - mel_bytes;
  if (pitch_bytes != 0 && pitch_bytes != frames * std::int64_t{sizeof(audio::Pitch)}) return std::nullopt;
  CacheEntry entry{header.facts};
  if (header.bands > 0)
    entry.mel = audio::Spectrogram(static_cast<int>(frames), static_cast<int>(header.bands));
  file.read(reinterpret_cast<char*>(entry.mel.values.data()), mel_bytes);
  if (pitch_bytes > 0) entry.mel.pitch.resize(frames);
  file.read(reinterpret_cast<char*>(entry.mel.pitch.data()), pitch_bytes);
  if (!file || header.checksum != checksum_of(key, header, entry.mel)) return std::nullopt;
  return entry;
}

void FeatureCache::store(const std::string& key, const CacheEntry& entry) const {
  Header header{0, entry.mel.bands, entry.facts};
  header.checksum = checksum_of(key, header, entry.mel);
  const std::array<std::span<const std::byte>, 3> parts = {std::as_bytes(std::span(&header, 1)),
                                                           std::as_bytes(std::span(entry.mel.values)),
                                                           std::as_bytes(std::span(entry.mel.pitch))};
  try {
    io::write_file_atomically(path_of(key), parts, /*durable=*/false);
  } catch (const std::exception& error) {
    throw io::InputError(
        fmt::format("cannot write to the feature cache ({}); set data.cache_dir to a writable "
                    "folder with room",
                    error.what()));
  }
}

std::optional<std::vector<float>> FeatureCache::load_values(const std::string& key) const {
  std::optional<CacheEntry> entry = load(key);
  return entry ? std::optional(std::move(entry->mel.values)) : std::nullopt;
}

void FeatureCache::store_values(const std::string& key, std::vector<float> values) const {
  CacheEntry entry{{.frames = std::ssize(values)}, audio::Spectrogram(static_cast<int>(values.size()), 1)};
  entry.mel.values = std::move(values);
  store(key, entry);
}

}  // namespace tacodca::data
