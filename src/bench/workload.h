#pragma once

// What the benchmarks share.

#include <fmt/format.h>

#include <chrono>

#include "bench/bench.h"
#include "config/load.h"
#include "models/voice.h"
#include "train/parity.h"
#include "train/step.h"

namespace tacodca::bench {

inline constexpr int kSymbols = 64;

inline config::Recipe bench_recipe(const Options& options, const std::string& precision) {
  std::vector<std::string> settings{"data.path=none", "model.size=" + options.size,
                                    "train.precision=" + precision,
                                    fmt::format("train.gradual=[[0, {}, {}]]", options.r, options.batch_size),
                                    fmt::format("train.cuda_graphs={}", options.graphs)};
  settings.insert(settings.end(), options.overrides.begin(), options.overrides.end());
  return config::parse_recipe("", "bench", settings);
}

inline model::Voice random_voice(const Options& options, const std::string& precision) {
  const config::Recipe recipe = bench_recipe(options, precision);
  return {recipe, text::Frontend(),
          model::Tacotron2({recipe.model, kSymbols, recipe.audio.mel.bands, options.r}, 1,
                           ops::open_device(options.device)),
          options.r};
}

inline std::vector<data::Example> random_batch(int clips, int tokens, int frames) {
  std::vector<data::Example> batch(clips);
  std::uint64_t counter = 0;
  const auto draw = [&](std::uint64_t limit) {
    return static_cast<std::int32_t>(io::derive_key(0, counter++) % limit);
  };
  for (data::Example& example : batch) {
    example.dropout_seed = draw(1 << 30);
    example.mel = audio::Spectrogram(frames, audio::MelSettings().bands);
    for (float& value : example.mel.values) value = static_cast<float>(draw(4000)) / 1000 - 2;
    for (int token = 0; token < tokens; ++token) example.tokens.push_back(draw(kSymbols));
  }
  return batch;
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline void add_sorted(std::vector<double>& sorted, double value) {
  sorted.insert(std::ranges::upper_bound(sorted, value), value);
}

/// Throws unless the fused result is within the precision's tolerance of the reference; NaN is not.
inline double checked_difference(const std::vector<Tensor>& fused, const std::vector<Tensor>& reference,
                                 bool exact) {
  const double difference = train::relative_difference(fused, reference);
  const double tolerance = exact ? 5e-3 : 0.1;
  if (difference <= tolerance) return difference;
  throw std::runtime_error(
      fmt::format("the fused path differs from the reference by {:.2g}, over {}; "
                  "train with --set train.kernels=reference",
                  difference, tolerance));
}

inline double check_gradients(train::State& state, const train::Batch& batch) {
  const amp::Precision precision = state.supervisor.precision;
  const auto gradients = [&](ops::Kernels path) {
    return train::gradients_on(path, precision, state, batch);
  };
  return checked_difference(gradients(ops::Kernels::kFused), gradients(ops::Kernels::kReference),
                            precision == amp::Precision::kFp32);
}

/// A skipped step does less work, so it must not be timed.
inline void expect_update(const train::StepReport& report) {
  if (report.skipped()) throw std::runtime_error("a step was skipped because " + report.skip_reason);
}

}  // namespace tacodca::bench
