#pragma once

#include <cstddef>
#include <vector>

#include "config/recipe.h"
#include "data/dataset.h"

namespace tacodca::corpus {

/// Counts the clips by their length after trimming.
struct LengthHistogram {
  double bin_seconds = 1;
  std::vector<std::size_t> counts;  ///< The first bin starts at 0.
  double total_seconds = 0;
};

LengthHistogram length_histogram(const data::Dataset& dataset, double frames_per_second);

/// How far attention must move in one decoder step of a stage.
struct StagePace {
  config::Stage stage;
  double mean_tokens_per_step = 0;
  double max_tokens_per_step = 0;  ///< The mean over the fastest clip.
};

std::vector<StagePace> stage_paces(const data::Dataset& dataset, const std::vector<config::Stage>& stages);

}  // namespace tacodca::corpus
