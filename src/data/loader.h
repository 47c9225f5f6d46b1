#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <vector>

#include "data/batch.h"
#include "data/dataset.h"
#include "data/forced_aligner.h"
#include "data/sampler.h"

namespace tacodca::data {

/// Loads an utterance's tokens and mel. The example's dropout seed depends on `key` and the utterance's id
/// alone.
Example load_example(const Dataset& dataset, const Utterance& utterance, std::uint64_t key);

/// Up to `count` clips from all over the corpus, of one speaker or, with no name, of any.
std::vector<Example> some_clips(const Dataset& dataset, const std::string& speaker = "",
                                std::size_t count = 32);

/// The clips of one epoch. If a speaker has n times fewer clips than the largest, each comes about sqrt(n)
/// times, which keeps a small speaker from drowning without having the model learn those clips by heart.
std::vector<const Utterance*> epoch_clips(const Dataset& dataset);

/// The part of each batch that one of several ranks works on.
struct Shard {
  int rank = 0;
  int ranks = 1;

  /// Clips are dealt to the ranks forward and then backward, so that a batch sorted by length is shared
  /// evenly.
  bool has(std::size_t clip) const {
    const auto place = static_cast<int>(clip % (2 * static_cast<std::size_t>(ranks)));
    return std::min(place, 2 * ranks - 1 - place) == rank;
  }
};

/// Training batches, at the schedule's tempo. The next one is read on another thread while this one is used.
class Loader {
 public:
  Loader(const Dataset& dataset, const config::TrainSettings& train, std::uint64_t key, Shard shard = {});
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  /// This rank's shard of the step that follows `steps_done` steps.
  std::vector<Example> batch(std::int64_t steps_done);

 private:
  std::future<std::vector<Example>> read(std::int64_t steps_done);

  const Dataset& dataset_;
  config::TrainSettings train_;
  std::uint64_t key_;
  Shard shard_;
  std::vector<const Utterance*> clips_;
  Sampler sampler_;
  std::optional<ForcedAligner> aligner_;
  std::vector<ForcedAligner::Path> paths_;  // Each clip's path, which is empty until it is first read.
  std::int64_t pending_step_ = -1;
  std::future<std::vector<Example>> pending_;
};

}  // namespace tacodca::data
