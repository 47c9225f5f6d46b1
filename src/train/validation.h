#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "train/step_report.h"

namespace tacodca::train {

/// A picture or a sound to show.
struct Media {
  std::string tag;             ///< In TensorBoard; empty leaves it out.
  std::filesystem::path file;  ///< Relative to the run folder; empty writes none.
  std::string bytes;           ///< A PNG or a WAV.
  int sample_rate = 0;         ///< 0 for a picture.
  std::int64_t samples = 0;
};

/// How a model does on held-out data.
struct Validation {
  std::optional<double>
      cost;             ///< The model with the lowest is kept as the run's best. Without one, this is not.
  NamedValues scores;   ///< For TensorBoard.
  std::string summary;  ///< For people, after the step's number.
  std::string advice;   ///< Lines under that.
  nlohmann::ordered_json record = nlohmann::ordered_json::object();  ///< For evaluations.jsonl.
  std::vector<Media> media;
  std::string give_up;  ///< Why training should end here, if it should.
};

}  // namespace tacodca::train
