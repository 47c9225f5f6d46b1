#include "bench/workload.h"
#include "corpus/check/check.h"
#include "data/loader.h"
#include "io/error.h"
#include "train/step.h"

namespace tacodca::bench {
namespace {

/// On two short clips, since the reference path's memory would otherwise be taken for the fused path's.
double check_gradients(train::State& state) {
  const std::vector<data::Example> batch = random_batch(2, 12, 8 * state.voice.r);
  const amp::Precision precision = state.supervisor.precision;
  const auto gradients = [&](attention::Path path) {
    return train::gradients_on(path, precision, state, batch);
  };
  return checked_difference(gradients(attention::Path::kFused), gradients(attention::Path::kReference),
                            precision == amp::Precision::kFp32);
}

/// A skipped step does less work, so it must not be timed.
void expect_update(const train::StepReport& report) {
  if (report.skipped()) throw std::runtime_error("a step was skipped because " + report.skip_reason);
}

/// The mean over a few steps on a GPU, where each is queued while the one before runs, as in training.
double seconds_per_step(train::State& state, data::Batch batch, const distributed::Group& group) {
  const int steps = state.voice.model.device().is_cpu() ? 1 : 4;
  const auto work = [&] {
    train::QueuedStep current(state, batch, group);
    for (int step = 1; step < steps; ++step) {
      train::QueuedStep next(state, batch, group, &current);
      expect_update(current.finish(state, group).report);
      current = std::move(next);
    }
    expect_update(current.finish(state, group).report);
  };
  return seconds_of(work) / steps;
}

}  // namespace

Timings training_step(const Options& options, const distributed::Group& group) {
  train::State state(random_voice(options, options.precision));
  state.supervisor.scaler.scale = 1024;  // As after the first steps of a run.
  Timings timings{.frames = 1.0 * options.batch_size * options.frames, .difference = check_gradients(state)};
  std::vector<data::Example> batch;
  std::size_t clip = 0;
  for (data::Example& example : random_batch(options.batch_size, options.tokens, options.frames)) {
    if (data::Share{group.rank(), group.size()}.has(clip++)) batch.push_back(std::move(example));
  }

  const auto time = [&](const char* kernels) {
    state.voice.recipe.train.kernels = kernels;
    return seconds_per_step(state, batch, group);
  };
  time("fused");
  if (options.reference && !state.voice.model.device().is_cpu()) time("reference");
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    add_sorted(timings.seconds, time("fused"));
    if (options.reference) add_sorted(timings.reference_seconds, time("reference"));
  }
  return timings;
}

Timings training_epoch(const config::Recipe& recipe, int repeats, int threads) {
  const data::Dataset dataset = corpus::check_corpus(recipe, {.threads = threads}).dataset;
  if (dataset.train.empty()) throw io::InputError(recipe.file, "no clip is usable; `tacodca check` says why");
  train::State state(train::untrained_voice(recipe, dataset));
  state.supervisor.scaler.scale = 1024;
  data::Loader loader(dataset, recipe.train, 1);
  const std::size_t steps =
      std::max<std::size_t>(1, dataset.train.size() / recipe.train.gradual[0].batch_size);

  Timings timings;
  double waiting = 0;
  double total = 0;
  const auto epoch = [&] {
    timings.frames = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      std::vector<data::Example> batch;
      waiting += seconds_of([&] { batch = loader.batch(state.voice.step); });
      expect_update(train::take_step(state, batch));
      timings.frames += static_cast<double>(data::frame_count(batch));
    }
  };
  for (int repeat = -1; repeat < repeats; ++repeat) {  // The first warms up.
    const double seconds = seconds_of(epoch);
    total += seconds;
    if (repeat >= 0) add_sorted(timings.seconds, seconds);
  }
  timings.waiting_share = waiting / total;
  return timings;
}

}  // namespace tacodca::bench
