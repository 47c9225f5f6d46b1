#include "data/loader.h"

#include "io/hash.h"
#include "io/random.h"

namespace tacodca::data {
namespace {

std::vector<int> lengths(const std::vector<Utterance>& utterances) {
  std::vector<int> frames;
  frames.reserve(utterances.size());
  for (const Utterance& utterance : utterances) frames.push_back(utterance.frames);
  return frames;
}

}  // namespace

Example load_example(const Dataset& dataset, const Utterance& utterance, std::uint64_t key) {
  return {utterance.id, utterance.tokens, dataset.mel(utterance), io::hash_bytes(utterance.id, key)};
}

Loader::Loader(const Dataset& dataset, const config::TrainSettings& train, std::uint64_t key)
    : dataset_(dataset), key_(key), sampler_(lengths(dataset.train), train, key) {}

std::vector<Example> Loader::batch(std::int64_t steps_done) {
  if (steps_done != pending_step_) prefetch(steps_done);
  pending_step_ = -1;
  std::vector<Example> examples = pending_.get();
  prefetch(steps_done + 1);
  return examples;
}

void Loader::prefetch(std::int64_t steps_done) {
  pending_step_ = steps_done;
  pending_ = std::async(std::launch::async, [&dataset = dataset_, clips = sampler_.batch(steps_done),
                                             key = io::derive_key(key_, steps_done)] {
    std::vector<Example> examples;
    examples.reserve(clips.size());
    for (const int clip : clips) examples.push_back(load_example(dataset, dataset.train[clip], key));
    return examples;
  });
}

}  // namespace tacodca::data
