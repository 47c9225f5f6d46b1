#include "train/state.h"

#include "io/error.h"

namespace tacodca::train {
namespace {

constexpr const char* kProgressKey = "progress";

/// Calls visit(name, field) for every number that a checkpoint stores beside the model's.
template <class AnyState, class Visit>
void for_each_field(AnyState& state, const Visit& visit) {
  visit("updates", state.progress.updates);
  visit("rollbacks", state.progress.rollbacks);
  visit("best_cost", state.progress.best_cost);
  visit("loss_scale", state.supervisor.scaler.scale);
  visit("clean_steps", state.supervisor.scaler.clean_steps);
  visit("mean_loss", state.supervisor.guard.mean_loss);
  visit("best_mean_loss", state.supervisor.guard.best_mean_loss);
  visit("skips_in_a_row", state.supervisor.guard.skips_in_a_row);
  visit("typical_norms", state.supervisor.typical_norms);
}

}  // namespace

State::State(Trainable& trained, const ops::ExecutionContext& how, amp::Supervisor limits)
    : model(trained), groups(trained.parameter_groups()), supervisor(std::move(limits)), context(how) {
  supervisor.precision = context.precision;
}

std::vector<ops::NamedTensor> State::weights() const {
  std::vector<ops::NamedTensor> all;
  for (const ParameterGroup& group : groups)
    std::ranges::copy(group.optimizer->weights(), std::back_inserter(all));
  return all;
}

ops::StateDict to_checkpoint(const State& state) {
  ops::StateDict checkpoint = state.model.save();
  // Such as a discriminator's, which the model's users do not need.
  for (ops::NamedTensor& weight : state.weights()) {
    if (!checkpoint.find(weight.name).defined()) checkpoint.tensors.push_back(std::move(weight));
  }
  for (const ParameterGroup& group : state.groups) group.optimizer->save(checkpoint);
  nlohmann::json progress = state.model.progress();
  for_each_field(state, [&](const char* name, const auto& field) { progress[name] = field; });
  checkpoint.metadata[kProgressKey] = progress.dump();
  checkpoint.metadata["step"] = std::to_string(state.progress.step);
  return checkpoint.snapshot();
}

void restore(State& state, const ops::StateDict& checkpoint) {
  if (!checkpoint.metadata.contains(kProgressKey)) {
    throw io::InputError(checkpoint.source,
                         "this is a voice, not a checkpoint; start a new run from it with --from");
  }
  try {
    const nlohmann::json progress = nlohmann::json::parse(checkpoint.metadata.at(kProgressKey));
    for_each_field(state, [&](const char* name, auto& field) { progress.at(name).get_to(field); });
    state.progress.step = step_of(checkpoint);
    state.model.load(checkpoint, progress);
    checkpoint.copy_to(state.weights());
    for (const ParameterGroup& group : state.groups)
      group.optimizer->load(checkpoint, state.progress.updates);
  } catch (const nlohmann::json::exception& error) {
    throw io::InputError(checkpoint.source,
                         std::string("its record of progress is damaged: ") + error.what());
  }
}

std::int64_t step_of(const ops::StateDict& saved) { return std::stoll(saved.metadata.at("step")); }

}  // namespace tacodca::train
