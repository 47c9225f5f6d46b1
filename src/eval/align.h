#pragma once

// The work of `align`.

#include <string>
#include <vector>

#include "io/outputs.h"

namespace tacodca::eval {

struct AlignOptions {
  std::string model;
  std::string recipe;
  std::vector<std::string> overrides;
  std::string folder;
  bool force = false;

  void declare(io::Outputs& files) const;
};

/// Writes durations.jsonl and each clip's TextGrid, for the caller to commit. Returns the number of clips.
std::size_t write_durations(const AlignOptions& options, int threads, const std::string& device);

}  // namespace tacodca::eval
