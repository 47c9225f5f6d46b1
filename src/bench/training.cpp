#include "bench/workload.h"
#include "check/check.h"
#include "io/error.h"
#include "tasks/acoustic_task.h"
#include "train/step.h"

namespace tacodca::bench {
namespace {

/// The mean over a few steps on a GPU, where each is queued while the one before runs, as in training.
double seconds_per_step(train::State& state, const train::Batch& batch, const distributed::Group& group) {
  const int steps = state.context.device.is_cpu() ? 1 : 4;
  const auto work = [&] {
    train::QueuedStep current = train::begin_step(state, batch, group);
    for (int step = 1; step < steps; ++step) {
      train::QueuedStep next = train::begin_step(state, batch, group, &current);
      expect_update(train::finish_step(state, current, group));
      current = std::move(next);
    }
    expect_update(train::finish_step(state, current, group));
  };
  return seconds_of(work) / steps;
}

}  // namespace

Timings training_step(const Options& options, const distributed::Group& group) {
  model::Voice voice = random_voice(options, options.precision);
  const data::Dataset no_corpus;
  tasks::AcousticTask task(voice, no_corpus);
  train::State state = tasks::make_state(task, voice.recipe, voice.model.device());
  state.supervisor.scaler.scale = 1024;  // As after the first steps of a run.
  // Two short clips, since the reference path's memory would otherwise be taken for the fused path's.
  Timings timings{.frames = 1.0 * options.batch_size * options.frames,
                  .difference = check_gradients(state, task.batch_of(random_batch(2, 12, 8 * voice.r), 1))};
  std::vector<data::Example> shard;
  std::size_t clip = 0;
  for (data::Example& example : random_batch(options.batch_size, options.tokens, options.frames)) {
    if (data::Shard{group.rank(), group.size()}.has(clip++)) shard.push_back(std::move(example));
  }
  const train::Batch batch = task.batch_of(std::move(shard), 1);

  const auto time = [&](ops::Kernels choice) {
    state.context.kernels = choice;
    return seconds_per_step(state, batch, group);
  };
  time(ops::Kernels::kFused);
  if (options.reference && !state.context.device.is_cpu()) time(ops::Kernels::kReference);
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    add_sorted(timings.seconds, time(ops::Kernels::kFused));
    if (options.reference) add_sorted(timings.reference_seconds, time(ops::Kernels::kReference));
  }
  return timings;
}

Timings training_epoch(const config::Recipe& recipe, const Options& options, int threads) {
  data::Dataset dataset = corpus::check_corpus(recipe, {.threads = threads}).dataset;
  if (dataset.train.empty()) throw io::InputError(recipe.file, "no clip is usable; `tacodca check` says why");
  model::Voice voice = tasks::untrained_voice(recipe, dataset, ops::open_device(options.device));
  dataset.speakers = voice.speaker_names();
  tasks::AcousticTask task(voice, dataset);
  train::State state = tasks::make_state(task, recipe, voice.model.device());
  state.supervisor.scaler.scale = 1024;

  const std::size_t steps =
      std::max<std::size_t>(1, dataset.train.size() / recipe.train.gradual[0].batch_size);

  Timings timings;
  double waiting = 0;
  double total = 0;
  const auto epoch = [&] {
    timings.frames = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      train::Batch batch;
      waiting += seconds_of([&] { batch = task.batch({voice.step + 1, 1}); });
      expect_update(train::take_step(state, batch));
      timings.frames += batch.totals.at("frames");
    }
  };
  for (int repeat = -1; repeat < options.repeats; ++repeat) {  // The first warms up.
    const double seconds = seconds_of(epoch);
    total += seconds;
    if (repeat >= 0) add_sorted(timings.seconds, seconds);
  }
  timings.waiting_share = waiting / total;
  return timings;
}

}  // namespace tacodca::bench
