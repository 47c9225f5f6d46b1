#pragma once

// The work of `eval`: scores a voice, and holds it to thresholds and to a baseline.

#include <string>
#include <vector>

#include "eval/findings.h"
#include "eval/long_text.h"
#include "io/outputs.h"

namespace tacodca::eval {

/// Each is the option of `eval` that has its name. An empty file name means none.
struct GateOptions {
  std::string model;
  std::string recipe;
  std::vector<std::string> overrides;
  std::string baseline;
  std::string sentences;
  std::string encoding = "auto";
  std::vector<std::string> thresholds;  ///< "SCORE=X"
  std::vector<std::string> tolerances;
  std::string fail_on = "any";
  int long_text = kLongestTextClips;
  std::string weights = "auto";
  std::string junit;
  std::string plot;

  void declare(io::Outputs& files) const;
};

/// Writes the options' two outputs, for the caller to commit. Throws io::InputError.
Findings run_gate(const GateOptions& options, int threads, const std::string& device);

}  // namespace tacodca::eval
