#pragma once

// The work of `init`.

#include <string>
#include <vector>

#include "io/outputs.h"

namespace tacodca::corpus {

struct InitOptions {
  std::string corpus;
  std::string recipe = "recipe.toml";
  std::vector<std::string> overrides;
  bool from_scratch = false;
  bool force = false;

  void declare(io::Outputs& files) const;
};

/// Writes initial_recipe(), for the caller to commit. Returns a few lines on what was found and chosen.
std::string write_initial_recipe(const InitOptions& options, int threads);

}  // namespace tacodca::corpus
