#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "audio/wave.h"
#include "config/load.h"
#include "tests/support/temp_dir.h"

namespace tacodca::testing {

/// Writes eight short clips of noise, and returns a recipe that trains a tiny model on them.
inline config::Recipe noise_recipe(const TempDir& folder, const std::vector<std::string>& overrides) {
  std::mt19937 random(1);
  std::string metadata;
  for (int clip = 0; clip < 8; ++clip) {
    audio::Wave wave{22050, std::vector<float>(4000 + 500 * clip)};
    for (float& sample : wave.samples) sample = static_cast<float>(random() % 1000) / 4000 - 0.125F;
    folder.write("corpus/wavs/" + std::to_string(clip) + ".wav", audio::encode_wav(wave));
    metadata += std::to_string(clip) + "|so " + std::string(clip + 1, 'a') + "\n";
  }
  folder.write("corpus/metadata.csv", metadata);
  return config::parse_recipe(
      "data = {path = 'corpus', cache_dir = 'cache'}\naudio.trim = false\nmodel.size = 'tiny'\ntrain.gradual "
      "= [[0, 6, 2]]",
      folder / "r.toml", overrides);
}

inline std::vector<nlohmann::json> json_lines(const std::filesystem::path& path) {
  std::vector<nlohmann::json> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) rows.push_back(nlohmann::json::parse(line));
  return rows;
}

}  // namespace tacodca::testing
