#pragma once

#include "data/dataset.h"
#include "io/run_layout.h"

namespace tacodca::tasks {

/// Why a model was judged not fit to use, and the likely causes; empty if it is fit, or was not judged.
std::string unfitness_of(const std::filesystem::path& model);

/// Has the run's best voice say a sentence that it was not trained on, and keeps that for the top of the
/// report, with a recording of the speaker and the verdict.
void record_outcome(const io::RunLayout& run, const data::Dataset& dataset, std::int64_t step);

}  // namespace tacodca::tasks
