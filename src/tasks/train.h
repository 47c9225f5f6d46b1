#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "config/recipe.h"
#include "distributed/group.h"
#include "eval/scores.h"
#include "train/result.h"

namespace tacodca::model {
struct Voice;
}

namespace tacodca::tasks {

struct TrainOptions {
  std::filesystem::path folder;
  bool resume = false;
  std::filesystem::path from;  ///< As --from: recipe_for_run() makes it train.from, unless `vocoder_only`.
  int threads = 1;
  std::string device = "cpu";
  /// Called in each step with its number; the vocoder's and the postnet's are numbered on from the acoustic
  /// model's. On true the run saves that step and returns.
  std::function<bool(std::int64_t)> should_stop = [](std::int64_t) { return false; };
  /// For experiments: given the voice just before it is trained.
  std::function<void(model::Voice&)> adapt = [](model::Voice&) {};
  /// Trains only a vocoder: for `from`, which is copied into the folder, or else for the voice that is there.
  bool vocoder_only = false;
};

struct VocoderResult : train::Result {
  bool in_use = false;  ///< It has beaten Griffin-Lim, so the run speaks through it.
};

/// The steps are the acoustic model's. The stop reason and the diagnosis are those of the last stage.
struct TrainResult : train::Result {
  std::string precision;
  std::string device;
  std::string kernels;
  std::optional<eval::Scores> scores;  ///< From the last validation of this call.
  std::optional<VocoderResult> vocoder;
  /// It ran to its end, and its best voice is not fit to use. The diagnosis says why.
  bool is_unfit = false;
};

/// Trains into a run folder, with progress on stderr. Throws std::invalid_argument for bad input.
TrainResult train_voice(const config::Recipe& recipe, const TrainOptions& options,
                        const distributed::Group& group = {});

}  // namespace tacodca::tasks
