#include "train/benchmark.h"

#include <fmt/format.h>

#include <chrono>

#include "config/load.h"
#include "train/step.h"

namespace tacodca::train {
namespace {

constexpr int kSymbols = 64;

std::vector<data::Example> random_batch(const BenchmarkOptions& options, int bands) {
  std::vector<data::Example> batch(options.batch_size);
  std::uint64_t counter = 0;
  const auto draw = [&](std::uint64_t limit) { return static_cast<std::int32_t>(io::derive_key(0, counter++) % limit); };
  for (data::Example& example : batch) {
    example.noise_key = draw(1 << 30);
    example.mel = audio::Spectrogram(options.frames, bands);
    for (float& value : example.mel.values) value = static_cast<float>(draw(4000)) / 1000 - 2;
    for (int token = 0; token < options.tokens; ++token) example.tokens.push_back(draw(kSymbols));
  }
  return batch;
}

State make_state(const BenchmarkOptions& options, const std::string& kernels) {
  const config::Recipe recipe = config::parse_recipe(
      "", "bench",
      {"data.path=none", "model.size=" + options.size, "train.precision=" + options.precision,
       "train.kernels=" + kernels, fmt::format("train.gradual=[[0, {}, {}]]", options.r, options.batch_size)});
  return State({recipe, text::Frontend(), model::Tacotron2({recipe.model, kSymbols, recipe.audio.mel.bands, options.r}, 1),
                options.r});
}

Tensor gradient(const State& state, data::Batch batch) {
  try_batch(state, batch, state.voice.r);
  std::vector<Tensor> parts;
  for (const model::NamedTensor& weight : state.voice.model.parameters().weights()) {
    parts.push_back(weight.tensor.grad().flatten());
  }
  return at::cat(parts).to(at::kDouble);
}

double timed_step(State& state, data::Batch batch) {
  const auto start = std::chrono::steady_clock::now();
  take_step(state, batch);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

BenchmarkResult benchmark_training_step(const BenchmarkOptions& options) {
  State fused = make_state(options, "fused");
  State reference = make_state(options, "reference");
  const std::vector<data::Example> batch = random_batch(options, fused.voice.model.architecture().bands);

  BenchmarkResult result;
  {  // This is the warm-up too.
    const Tensor expected = gradient(reference, batch);
    result.gradient_difference = ((gradient(fused, batch) - expected).norm() / expected.norm()).item<double>();
  }
  const double tolerance = fused.supervisor.precision == amp::Precision::kFp32 ? 5e-3 : 0.1;
  if (!(result.gradient_difference <= tolerance)) {
    throw std::runtime_error(fmt::format("the fused gradient differs from the reference by {:.2g}, over {}; "
                                         "train with --set train.kernels=reference",
                                         result.gradient_difference, tolerance));
  }
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    result.fused_seconds.push_back(timed_step(fused, batch));
    if (options.reference) result.reference_seconds.push_back(timed_step(reference, batch));
  }
  std::ranges::sort(result.fused_seconds);
  std::ranges::sort(result.reference_seconds);
  return result;
}

}  // namespace tacodca::train
