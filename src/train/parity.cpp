#include "train/parity.h"

#include <c10/util/ScopeExit.h>
#include <fmt/format.h>

#include "train/step.h"

namespace tacodca::train {
namespace {

// Rounding stays far under these, and a wrong kernel is off by about 1.
constexpr double kModuleTolerance = 0.03;
constexpr double kHalfPrecisionTolerance = 0.25;

/// In FP32 each module is judged alone, because attention's gradient is a small part of the whole.
Parity compare_in(amp::Precision precision, State& state, const Batch& batch) {
  const bool exact = precision == amp::Precision::kFp32;
  const std::vector<Tensor> reference = gradients_on(ops::Kernels::kReference, precision, state, batch);
  gradients_on(ops::Kernels::kFused, precision, state,
               batch);  // Captures the graphs that the next replays.
  const std::vector<Tensor> fused = gradients_on(ops::Kernels::kFused, precision, state, batch);

  std::map<std::string, std::array<std::vector<Tensor>, 2>> parts;
  for (std::size_t index = 0; index < fused.size(); ++index) {
    if (!reference[index].isfinite().all().item<bool>()) {
      return {.not_checked =
                  fmt::format("in {}, the reference's gradient is not finite", amp::name_of(precision))};
    }
    auto& part = parts[exact ? ops::module_of(state.weights()[index].name) : "the model"];
    part[0].push_back(fused[index]);
    part[1].push_back(reference[index]);
  }
  if (std::ranges::none_of(reference, [](const Tensor& gradient) { return gradient.any().item<bool>(); }))
    return {.not_checked = "the first batch gives no gradient"};
  for (const auto& [name, part] : parts) {
    const double difference = relative_difference(part[0], part[1]);
    if (difference <= (exact ? kModuleTolerance : kHalfPrecisionTolerance)) continue;
    return {.mismatch = fmt::format("in {}, the gradient of {} is off by {:.2g} of its norm",
                                    amp::name_of(precision), name, difference)};
  }
  return {};
}

}  // namespace

double relative_difference(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected) {
  double difference = 0;
  double size = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    difference = std::hypot(difference, (actual[index] - expected[index]).norm().item<double>());
    size = std::hypot(size, expected[index].norm().item<double>());
  }
  return difference == 0 ? 0 : difference / size;
}

std::vector<Tensor> gradients_on(ops::Kernels choice, amp::Precision precision, State& state,
                                 const Batch& batch) {
  const auto put_back = c10::make_scope_exit([&, context = state.context, supervisor = state.supervisor] {
    state.context = context;
    state.supervisor = supervisor;
  });
  state.context.kernels = choice;
  state.context.precision = state.supervisor.precision = precision;
  state.supervisor.scaler.scale = 1024;  // Clear of overflow and of underflow.
  try_batch(state, batch);
  std::vector<Tensor> gradients;
  for (const auto& [name, weight] : state.weights())
    gradients.push_back(weight.grad().defined() ? weight.grad() : at::zeros_like(weight));
  return gradients;
}

Parity compare_paths(State& state, const Batch& batch) {
  Parity found = compare_in(amp::Precision::kFp32, state, batch);
  const bool agree = found.mismatch.empty() && found.not_checked.empty();
  if (!agree || state.supervisor.precision == amp::Precision::kFp32) return found;
  return compare_in(state.supervisor.precision, state, batch);
}

}  // namespace tacodca::train
