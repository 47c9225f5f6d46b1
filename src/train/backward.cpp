#include "train/backward.h"

#include "train/all_reduce.h"

namespace tacodca::train {
namespace {

Tensor as_doubles(at::TensorList scalars) { return at::stack(scalars).to(at::kDouble); }

/// Returns the number of examples of all ranks.
int all_reduce_totals(const distributed::Group& group, Totals& totals, std::size_t examples) {
  std::vector<double> values{static_cast<double>(examples)};
  for (const auto& [name, total] : totals) values.push_back(total);
  group.all_reduce(values);
  auto next = values.begin();
  for (auto& [name, total] : totals) total = *++next;
  return static_cast<int>(values.front());
}

/// One backward pass for the terms that all the groups learn from, and one for each group's own.
void backward(const State& state, const amp::DeviceSupervisor& supervisor, const std::vector<LossTerm>& terms,
              const std::vector<Tensor>& losses) {
  std::map<std::optional<std::size_t>, Tensor> sums;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    Tensor& sum = sums[terms[index].group];
    sum = sum.defined() ? sum + losses[index] : losses[index];
  }
  std::erase_if(sums, [](const auto& entry) { return !entry.second.requires_grad(); });
  for (const auto& [group, sum] : sums) {
    std::vector<Tensor> learners =
        group ? ops::tensors_of(state.groups.at(*group).optimizer->weights()) : std::vector<Tensor>();
    std::erase_if(learners, [](const Tensor& weight) { return !weight.requires_grad(); });
    if (group && learners.empty()) continue;
    torch::autograd::backward({supervisor.scaled(sum)}, {}, /*retain_graph=*/group != sums.rbegin()->first,
                              /*create_graph=*/false, learners);
  }
}

}  // namespace

int micro_batches_of(const State& state, const Batch& batch) {
  const auto needed = state.micro_batches.find(batch.stage);
  return needed == state.micro_batches.end() ? batch.micro_batches : needed->second;
}

BatchLosses forward_backward(const State& state, const amp::DeviceSupervisor& supervisor, const Batch& batch,
                             const distributed::Group& group) {
  const std::vector<LossTerm> terms = state.model.loss_terms();
  const std::vector<ops::NamedTensor> weights = state.weights();
  const auto doubles = at::device(state.context.device).dtype(at::kDouble);
  BatchLosses pass{.report = {.schedule = batch.schedule},
                   .losses = at::zeros({std::ssize(terms)}, doubles),
                   .output_sums = at::zeros({1}, doubles)};
  Totals totals = batch.totals;
  const std::size_t size = batch.names.size();
  pass.report.clips = all_reduce_totals(group, totals, size);
  pass.report.frames = totals.contains("frames") ? std::llround(totals.at("frames")) : 0;
  for (const LossTerm& term : terms) pass.report.losses.emplace_back(term.name, 0);
  for (const ops::NamedTensor& weight : weights) weight.tensor.mutable_grad().reset();

  const std::size_t parts = std::min<std::size_t>(micro_batches_of(state, batch), size);
  for (std::size_t part = 0; part < parts; ++part) {
    const ForwardPass forward =
        state.model.losses({batch, part * size / parts, (part + 1) * size / parts, totals}, state.context);
    std::vector<Tensor> losses(terms.size());
    std::ranges::transform(terms, losses.begin(),
                           [&](const LossTerm& term) { return forward.losses.at(term.name); });
    backward(state, supervisor, terms, losses);

    const at::NoGradGuard no_grad;
    pass.losses += as_doubles(losses);
    std::vector<Tensor> sums;
    pass.output_names.clear();
    for (const auto& [name, output] : forward.outputs) {
      pass.output_names.push_back(name);
      sums.push_back(output.sum());
    }
    pass.output_names.emplace_back("the loss");
    sums.push_back(at::stack(losses).sum());
    pass.output_sums = pass.output_sums + as_doubles(sums);
  }
  all_reduce(group, pass.losses);
  if (at::GradMode::is_enabled()) all_reduce_gradients(group, weights);
  return pass;
}

StepReport LossDownload::wait() const {
  StepReport report = pass_.report;
  const double* value = losses_.wait().const_data_ptr<double>();
  for (auto& [name, loss] : report.losses) loss = *value++;
  if (std::isfinite(report.loss())) return report;
  const std::span sums(output_sums_.wait().const_data_ptr<double>(), pass_.output_names.size());
  const auto first = std::ranges::find_if(sums, [](double sum) { return !std::isfinite(sum); });
  report.non_finite = "the forward pass of " +
                      (first == sums.end() ? "another rank" : pass_.output_names[first - sums.begin()]);
  return report;
}

}  // namespace tacodca::train
