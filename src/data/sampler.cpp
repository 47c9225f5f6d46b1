#include "data/sampler.h"

#include <algorithm>
#include <numeric>

#include "config/schedule.h"
#include "io/random.h"

namespace tacodca::data {
namespace {

/// Clips are sorted by length within pools of this many batches, so companions differ between epochs.
constexpr std::size_t kPoolBatches = 8;

}  // namespace

Sampler::Sampler(std::vector<int> frames, config::TrainSettings train, std::uint64_t key)
    : frames_(std::move(frames)), train_(std::move(train)), key_(key) {}

const std::vector<int>& Sampler::batch(std::int64_t steps_done) {
  const int stage = config::stage_index_at(train_, steps_done);
  if (stage != stage_ || steps_done < first_step_) {
    stage_ = stage;
    begin_epoch(train_.gradual[stage].first_step);
  }
  while (steps_done >= first_step_ + std::ssize(batches_)) begin_epoch(first_step_ + std::ssize(batches_));
  return batches_[steps_done - first_step_];
}

void Sampler::begin_epoch(std::int64_t first_step) {
  first_step_ = first_step;
  const std::uint64_t key = io::derive_key(key_, first_step);
  const std::size_t batch_size = std::min<std::size_t>(train_.gradual[stage_].batch_size, frames_.size());
  std::vector<int> clips(frames_.size());
  std::iota(clips.begin(), clips.end(), 0);
  io::shuffle(clips, key);
  // A last batch of one or two clips would be a noisy step. Other clips sit out each epoch.
  clips.resize(clips.size() - clips.size() % batch_size);

  batches_.clear();
  for (std::size_t begin = 0; begin < clips.size(); begin += kPoolBatches * batch_size) {
    const std::size_t end = std::min(clips.size(), begin + kPoolBatches * batch_size);
    std::ranges::stable_sort(clips.begin() + begin, clips.begin() + end, {},
                             [&](int clip) { return frames_[clip]; });
    std::int64_t frames = 0;
    for (std::size_t index = begin; index < end; ++index) {
      frames += frames_[clips[index]];
      if (index == begin || batches_.back().size() == batch_size ||
          (train_.max_batch_frames > 0 && frames > train_.max_batch_frames)) {
        batches_.emplace_back();
        frames = frames_[clips[index]];
      }
      batches_.back().push_back(clips[index]);
    }
  }
  io::shuffle(batches_, io::derive_key(key, 0));
}

}  // namespace tacodca::data
