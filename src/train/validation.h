#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tacodca/audio.h"
#include "train/step_report.h"

namespace tacodca::train {

/// A picture or a sound to show.
struct Media {
  std::string tag;             ///< Its name in TensorBoard; empty leaves it out.
  std::filesystem::path file;  ///< Relative to the run folder; empty writes none.
  std::string bytes;           ///< A PNG or a WAV.
  int sample_rate = 0;         ///< 0 for a picture.
  std::int64_t samples = 0;
};

/// How a model does on held-out data.
struct Validation {
  /// The model with the lowest cost is kept as the run's best. One without a cost is never kept.
  std::optional<double> cost;
  NamedValues scores;   ///< The curves that TensorBoard shows.
  std::string summary;  ///< One line for the terminal, after the step's number.
  std::string advice;   ///< Further lines, printed under the summary.
  nlohmann::ordered_json record = nlohmann::ordered_json::object();  ///< For evaluations.jsonl.
  std::vector<Media> media;
  std::string give_up;  ///< Why training should end here, if it should.

  /// Adds a WAV to `media`, and returns the file's name, for `record`.
  std::string add_sound(std::string tag, const std::filesystem::path& file, const audio::Wave& wave) {
    media.push_back(
        {std::move(tag), file, audio::encode_wav(wave), wave.sample_rate, std::ssize(wave.samples)});
    return file.generic_string();
  }
};

}  // namespace tacodca::train
