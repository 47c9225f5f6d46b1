#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "eval/findings.h"

namespace tacodca::eval {

/// The work of `check`: every problem in a recipe's corpus and, unless `model` is empty, the clips ranked by
/// how much that voice doubts their transcripts. Throws io::InputError.
Findings check_recipe(const std::filesystem::path& recipe, const std::filesystem::path& model,
                      const std::vector<std::string>& overrides, int threads, const std::string& device);

}  // namespace tacodca::eval
