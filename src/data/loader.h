#pragma once

#include <cstdint>
#include <future>
#include <vector>

#include "data/batch.h"
#include "data/dataset.h"
#include "data/sampler.h"

namespace tacodca::data {

/// Its noise depends on `key` and the utterance's id alone.
Example load_example(const Dataset& dataset, const Utterance& utterance, std::uint64_t key);

/// Training batches. The next one is read on another thread while this one is used.
class Loader {
 public:
  Loader(const Dataset& dataset, const config::TrainSettings& train, std::uint64_t key);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  /// The batch of the step that follows `steps_done` steps.
  std::vector<Example> batch(std::int64_t steps_done);

 private:
  void prefetch(std::int64_t steps_done);

  const Dataset& dataset_;
  std::uint64_t key_;
  Sampler sampler_;
  std::int64_t pending_step_ = -1;
  std::future<std::vector<Example>> pending_;
};

}  // namespace tacodca::data
