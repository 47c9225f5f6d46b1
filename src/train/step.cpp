#include "train/step.h"

#include <c10/util/ScopeExit.h>

#include "train/all_reduce.h"

namespace tacodca::train {
namespace {

std::vector<Tensor> cloned(std::vector<Tensor> tensors) {
  for (Tensor& tensor : tensors) tensor = tensor.clone();
  return tensors;
}

amp::DeviceSupervisor supervisor_on_device(const State& state) {
  return {state.supervisor, state.weights().size(), state.context.device};
}

double learning_rate(const State& state, const ParameterGroup& group, std::int64_t step) {
  return std::ldexp(group.learning_rate(step), -state.progress.rollbacks);
}

void add_norms(const std::vector<ops::NamedTensor>& weights, const amp::Inspection& seen,
               StepReport& report) {
  report.grad_norm = seen.norm;
  NamedValues& norms = report.module_norms;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const std::string module = ops::module_of(weights[index].name);
    if (norms.empty() || norms.back().first != module) norms.emplace_back(module, 0);
    norms.back().second = std::hypot(norms.back().second, seen.norms[index]);
  }
  if (seen.fault != amp::Fault::kNonFiniteGradient) return;
  report.non_finite = "the backward pass";
  // Backward reaches the last of the modules first.
  for (const auto& [module, norm] : norms) {
    if (!std::isfinite(norm)) report.non_finite = "the backward pass of " + module;
  }
}

}  // namespace

QueuedStep begin_step(State& state, const Batch& batch, const distributed::Group& group,
                      const QueuedStep* previous) {
  const std::int64_t step = 1 + (previous != nullptr ? previous->step : state.progress.step);
  if (state.model.changes_task(step)) state.supervisor.guard.reset();
  amp::DeviceSupervisor supervisor = previous != nullptr ? previous->supervisor : supervisor_on_device(state);
  const std::vector<Tensor> statistics = state.model.running_statistics();
  const std::vector<Tensor> statistics_before = cloned(statistics);

  BatchLosses pass = forward_backward(state, supervisor, batch, group);
  const Tensor inspection = supervisor.inspect(pass.losses.sum(), ops::tensors_of(state.weights()));
  const Tensor skipped = supervisor.skipped();
  group.watch([&] {  // Now and then an optimiser waits for the device, and so for the other ranks.
    for (const ParameterGroup& each : state.groups)
      each.optimizer->step(skipped, learning_rate(state, each, step), step);
  });

  all_reduce_mean(group, statistics, static_cast<double>(batch.names.size()) / pass.report.clips);
  for (std::size_t index = 0; index < statistics.size(); ++index)
    statistics[index].copy_(at::where(skipped, statistics_before[index], statistics[index]));
  return {step, std::move(supervisor), LossDownload(std::move(pass)), ops::Download(inspection)};
}

StepReport finish_step(State& state, const QueuedStep& queued, const distributed::Group& group) {
  const amp::Inspection seen =
      amp::DeviceSupervisor::read(group.watched([&] { return queued.inspection.wait(); }), state.supervisor);
  StepReport report = queued.losses.wait();
  add_norms(state.weights(), seen, report);
  report.step = state.progress.step = queued.step;
  report.loss_scale = seen.loss_scale;
  report.learning_rate = learning_rate(state, state.groups.front(), queued.step);
  report.cancels_next = !seen.routine();
  if (seen.skipped()) {
    report.skip_reason = amp::describe(seen.fault);
  } else {
    ++state.progress.updates;
  }
  state.model.finish_step(queued.step, !seen.skipped());
  return report;
}

StepReport try_batch(const State& state, const Batch& batch, const distributed::Group& group) {
  const std::vector<Tensor> statistics = state.model.running_statistics();
  // Even if the pass runs out of memory.
  const auto put_back = c10::make_scope_exit([&, before = cloned(statistics)] {
    for (std::size_t index = 0; index < statistics.size(); ++index) statistics[index].copy_(before[index]);
  });
  const LossDownload losses(forward_backward(state, supervisor_on_device(state), batch, group));
  return group.watched([&] { return losses.wait(); });
}

bool is_healthy(const State& state, const Batch& last_update, const distributed::Group& group) {
  const at::NoGradGuard no_grad;
  const auto is_finite = [](const Tensor& tensor) { return at::isfinite(tensor).all().item<bool>(); };
  return std::ranges::all_of(ops::tensors_of(state.weights()), is_finite) &&
         std::ranges::all_of(state.model.running_statistics(), is_finite) &&
         state.supervisor.guard.plausible(try_batch(state, last_update, group).loss());
}

}  // namespace tacodca::train
