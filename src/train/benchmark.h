#pragma once

#include <string>
#include <vector>

namespace tacodca::train {

struct BenchmarkOptions {
  std::string size = "full";
  std::string precision = "fp32";
  int batch_size = 16;
  int tokens = 100;
  int frames = 564;
  int r = 2;
  int repeats = 3;
  bool reference = true;  ///< Whether to time the reference path too.
};

struct BenchmarkResult {
  double gradient_difference = 0;  ///< Between the paths, relative to the gradient's norm.
  std::vector<double> fused_seconds;  ///< Sorted.
  std::vector<double> reference_seconds;
};

/// Times whole training steps on random data, on the two paths in turn, after checking that they agree.
/// Throws std::runtime_error if they do not.
BenchmarkResult benchmark_training_step(const BenchmarkOptions& options);

}  // namespace tacodca::train
