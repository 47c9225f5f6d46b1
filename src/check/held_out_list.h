#pragma once

#include <vector>

#include "config/recipe.h"
#include "corpus/problem.h"
#include "data/dataset.h"

namespace tacodca::corpus {

/// For each utterance, whether data.held_out_list names it. The file has an id or a path on each line, or is
/// a table or manifest with a column of them. A name that matches nothing becomes a warning.
std::vector<bool> read_held_out_list(const std::vector<data::Utterance>& utterances,
                                     const config::DataSettings& settings, std::vector<Problem>& problems);

}  // namespace tacodca::corpus
