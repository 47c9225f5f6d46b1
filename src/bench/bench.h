#pragma once

// Timings of whole jobs. Each checks its result first, and throws std::runtime_error if it is
// wrong.

#include <filesystem>
#include <string>
#include <vector>

#include "config/recipe.h"
#include "distributed/group.h"

namespace tacodca::bench {

struct Options {
  std::string size = "full";
  std::string precision = "fp32";  ///< In speech, the weights: "int8" too.
  int batch_size = 16;
  int tokens = 100;
  int frames = 564;
  int r = 2;
  int repeats = 3;
  std::string device = "cpu";
  bool graphs = true;
  bool reference = true;               ///< Whether to time the reference path too.
  std::vector<std::string> overrides;  ///< Changes to the model's settings, as for --set.
};

struct Timings {
  std::vector<double> seconds;  ///< Sorted.
  std::vector<double> reference_seconds;
  double frames = 0;         ///< The frames that one repeat works on.
  double difference = 0;     ///< From the reference path, relative to the result's norm.
  double waiting_share = 0;  ///< The share of the time that is spent waiting for data.
};

/// Forward, backward, clip and update on random data, on the two paths in turn.
Timings training_step(const Options& options, const distributed::Group& group);

/// The same for the vocoder, with the cutting of its segments. Only the fused path is timed.
Timings vocoder_step(const Options& options);

/// One pass over a recipe's training clips at its first stage, loading included.
Timings training_epoch(const config::Recipe& recipe, const Options& options, int threads);

/// Tokens to mels for a batch, with untrained weights, which run to the given number of frames.
Timings speech(const Options& options);

/// Sound files to mels, on one thread.
Timings features(const config::Recipe& recipe, int repeats);

}  // namespace tacodca::bench
