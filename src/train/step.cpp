#include "train/step.h"

#include "config/schedule.h"
#include "train/pooling.h"

namespace tacodca::train {
namespace {

std::vector<Tensor> statistics_of(const State& state) {
  return model::tensors_of(state.voice.model.parameters().statistics());
}

std::vector<Tensor> copy_statistics(const State& state) {
  std::vector<Tensor> copies = statistics_of(state);
  for (Tensor& tensor : copies) tensor = tensor.clone();
  return copies;
}

amp::DeviceSupervisor supervisor_on_device(const State& state) {
  const model::Tacotron2& model = state.voice.model;
  return {state.supervisor, model.parameters().weights().size(), model.device()};
}

amp::DeviceSupervisor first_supervisor(State& state) {
  if (config::stage_at(state.voice.recipe.train, state.voice.step).r != state.voice.r)
    state.supervisor.guard.expect_other_losses();
  return supervisor_on_device(state);
}

double learning_rate(const State& state, std::int64_t step) {
  return std::ldexp(config::learning_rate_at(state.voice.recipe.train, step), -state.progress.rollbacks);
}

void add_norms(const std::vector<model::NamedTensor>& weights, const amp::Inspection& seen,
               StepReport& report) {
  report.grad_norm = seen.norm;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const std::string module = model::module_of(weights[index].name);
    if (report.module_norms.empty() || report.module_norms.back().first != module) {
      report.module_norms.emplace_back(module, 0);
    }
    double& norm = report.module_norms.back().second;
    norm = std::hypot(norm, seen.norms[index]);
  }
  if (seen.fault != amp::Fault::kNonFiniteGradient) return;
  report.non_finite = "the backward pass";
  // Backward reaches the last of the modules first.
  for (const auto& [module, norm] : report.module_norms) {
    if (!std::isfinite(norm)) report.non_finite = "the backward pass of " + module;
  }
}

}  // namespace

QueuedStep::QueuedStep(State& state, data::Batch batch, const distributed::Group& group, const QueuedStep* previous)
    : step_(1 + (previous ? previous->step_ : state.voice.step)),
      supervisor_(previous ? previous->supervisor_ : first_supervisor(state)),
      updates_(previous ? previous->updates_
                        : at::full({}, state.progress.updates,
                                   at::device(state.voice.model.device()).dtype(at::kLong))),
      statistics_before_(copy_statistics(state)),
      pass_(state, supervisor_, batch, config::stage_at(state.voice.recipe.train, step_ - 1).r, group),
      readings_(update(state, static_cast<double>(batch.size()) / pass_.clips(), group)) {}

Tensor QueuedStep::update(const State& state, double share_of_clips, const distributed::Group& group) {
  const model::Parameters& parameters = state.voice.model.parameters();
  const config::TrainSettings& train = state.voice.recipe.train;
  const Tensor record = supervisor_.inspect(pass_.loss(), model::tensors_of(parameters.weights()));
  const Tensor skipped = supervisor_.skipped();
  updates_ = updates_ + ~skipped;
  state.adam.step(updates_, skipped, learning_rate(state, step_), train.weight_decay);

  if (!train.freeze_batch_norm) pool_statistics(group, parameters.statistics(), share_of_clips);
  for (std::size_t index = 0; index < statistics_before_.size(); ++index) {
    const Tensor& live = parameters.statistics()[index].tensor;
    live.copy_(at::where(skipped, statistics_before_[index], live));
  }
  return at::cat({pass_.readings(), record});
}

QueuedStep::Outcome QueuedStep::finish(State& state, const distributed::Group& group) const {
  const Tensor readings = group.watched([&] { return readings_.wait(); });
  StepReport report = pass_.read(readings);
  const amp::Inspection seen =
      amp::DeviceSupervisor::read(readings.slice(0, BatchPass::kReadings), state.supervisor);
  add_norms(state.voice.model.parameters().weights(), seen, report);
  report.step = state.voice.step = step_;
  report.batch_size = config::stage_at(state.voice.recipe.train, step_ - 1).batch_size;
  report.loss_scale = seen.loss_scale;
  report.learning_rate = learning_rate(state, step_);
  if (seen.skipped()) {
    report.skip_reason = amp::describe(seen.fault);
  } else {
    ++state.progress.updates;
    state.voice.r = report.r;
  }
  return {std::move(report), !seen.routine()};
}

StepReport try_batch(const State& state, data::Batch batch, int r, const distributed::Group& group) {
  // Batch norm's running statistics are put back, even if the pass runs out of memory.
  const std::vector<Tensor> before = copy_statistics(state);
  const auto restore = [&] { at::_foreach_copy_(statistics_of(state), before); };
  try {
    const BatchPass pass(state, supervisor_on_device(state), batch, r, group);
    restore();
    return pass.read(group.watched([&] { return pass.readings().cpu(); }));
  } catch (...) {
    restore();
    throw;
  }
}

bool is_healthy(const State& state, data::Batch batch, const distributed::Group& group) {
  const at::NoGradGuard no_grad;
  const auto is_finite = [](const Tensor& tensor) { return at::isfinite(tensor).all().item<bool>(); };
  return std::ranges::all_of(model::tensors_of(state.voice.model.parameters().all()), is_finite) &&
         state.supervisor.guard.plausible(try_batch(state, batch, state.voice.r, group).loss());
}

}  // namespace tacodca::train
