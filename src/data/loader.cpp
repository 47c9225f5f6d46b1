#include "data/loader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "audio/stretch.h"
#include "config/schedule.h"
#include "data/clip_features.h"
#include "data/recording_condition.h"
#include "data/speaker_names.h"
#include "io/hash.h"
#include "io/random.h"

namespace tacodca::data {
namespace {

std::vector<int> lengths(const std::vector<const Utterance*>& clips) {
  std::vector<int> frames(clips.size());
  std::ranges::transform(clips, frames.begin(), &Utterance::frames);
  return frames;
}

}  // namespace

Example load_example(const Dataset& dataset, const Utterance& utterance, std::uint64_t key) {
  audio::Spectrogram mel = dataset.mel(utterance);
  const RecordingCondition recording = measure_recording(mel, dataset.features->settings());
  return {utterance.id,
          utterance.tokens,
          std::move(mel),
          io::hash_bytes(utterance.id, key),
          {dataset.speaker_of(utterance), recording}};
}

std::vector<Example> some_clips(const Dataset& dataset, const std::string& speaker, std::size_t count) {
  std::vector<const Utterance*> all;
  for (const auto* clips : {&dataset.train, &dataset.held_out}) {
    for (const Utterance& clip : *clips) {
      if (speaker.empty() || clip.speaker == speaker) all.push_back(&clip);
    }
  }
  std::vector<Example> some(std::min(count, all.size()));
  for (std::size_t index = 0; index < some.size(); ++index)
    some[index] = load_example(dataset, *all[index * all.size() / some.size()], 0);
  return some;
}

std::vector<const Utterance*> epoch_clips(const Dataset& dataset) {
  std::vector<double> counts(std::max<std::size_t>(1, dataset.speakers.size()));
  for (const Utterance& clip : dataset.train) ++counts[dataset.speaker_of(clip)];
  const double largest = std::ranges::max(counts);
  std::vector<const Utterance*> clips;
  for (const Utterance& clip : dataset.train) {
    const double count =
        is_offered(clip.speaker, dataset.offered) ? counts[dataset.speaker_of(clip)] : largest;
    clips.insert(clips.end(), std::lround(std::sqrt(largest / count)), &clip);
  }
  return clips;
}

Loader::Loader(const Dataset& dataset, const config::TrainSettings& train, std::uint64_t key, Shard shard)
    : dataset_(dataset),
      train_(train),
      key_(key),
      shard_(shard),
      clips_(epoch_clips(dataset)),
      sampler_(lengths(clips_), train, key),
      paths_(clips_.size()) {
  if (train.attention_forcing > 0 || train.phone_loss > 0) aligner_.emplace(dataset);
}

std::vector<Example> Loader::batch(std::int64_t steps_done) {
  if (steps_done != std::exchange(pending_step_, -1)) {
    pending_ = {};  // Waits for it, so that only one reader is ever at work.
    pending_ = read(steps_done);
  }
  std::vector<Example> examples = pending_.get();
  pending_step_ = steps_done + 1;
  pending_ = read(pending_step_);
  return examples;
}

std::future<std::vector<Example>> Loader::read(std::int64_t steps_done) {
  const double tempo = config::tempo_at(train_, steps_done);
  const double forced = config::forced_share(train_, steps_done);
  const bool classifies = config::has_phone_loss(train_, steps_done);
  return std::async(std::launch::async, [this, clips = sampler_.batch(steps_done),
                                         key = io::derive_key(key_, steps_done), tempo, forced, classifies] {
    std::vector<Example> examples;
    for (std::size_t index = 0; index < clips.size(); ++index) {
      if (!shard_.has(index)) continue;
      Example& example = examples.emplace_back(load_example(dataset_, *clips_[clips[index]], key));
      ForcedAligner::Path& path = paths_[clips[index]];
      if (aligner_ && path.empty()) path = aligner_->align(example);
      if (tempo > 1) example.mel = audio::Stretcher(tempo)(example.mel);
      if (!aligner_) continue;
      aligner_->label(example, path, classifies);
      example.forces_attention = static_cast<double>(example.dropout_seed) < forced * 0x1p64;
    }
    return examples;
  });
}

}  // namespace tacodca::data
