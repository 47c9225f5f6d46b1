// Uses what version 1 of <tacodca/attention.h> and <tacodca/amp.h> declares.
// It compiles against that release too. Add to it, and change nothing.

#include <tacodca/amp.h>
#include <tacodca/attention.h>

#include "expect.h"

using namespace tacodca;

namespace {

struct Product : torch::autograd::Function<Product> {
  static Tensor forward(torch::autograd::AutogradContext* node, const Tensor& square) {
    const attention::ProductChoice choice{attention::ProductFormat::current(), attention::Path::kFused};
    choice.save(node);
    return choice(square, square);
  }
  static std::vector<Tensor> backward(torch::autograd::AutogradContext* node,
                                      const std::vector<Tensor>& gradients) {
    return {attention::ProductChoice::saved(node)(gradients[0], gradients[0])};
  }
};

void use_products() {
  const attention::NoAutocast no_autocast;
  const attention::ProductFormat format{.rounding = kernels::Rounding::kFloat16, .int8_weights = false};
  const Tensor ones = at::ones({2, 2}).requires_grad_();
  expect(!format.native_bf16() && format.type() == at::kHalf && at::equal(format.rounded(ones), ones));
  expect(at::equal(attention::multiply(ones.detach(), ones.detach(), format),
                   attention::autocast_linear(ones, ones, attention::Path::kReference)));
  Product::apply(ones).sum().backward();
  expect(at::equal(ones.grad(), 2 * ones));
  kernels::use_instruction_set(kernels::instruction_sets().front());
  expect(kernels::cpu_kernels().name == kernels::instruction_sets().front() &&
         !kernels::has_bf16_instructions());
}

void use_metrics() {
  attention::Alignment alignment(2);
  const std::vector<float> first{1, 0};
  alignment.append(first.data());
  alignment.append(first.data(), 1, 1);
  const attention::Alignment::Weight last = alignment.weights().back();
  expect(last.step == 1 && last.token == 1 && last.value == 1 &&
         alignment.peaks() == attention::straight_line(alignment.tokens(), alignment.steps()));
  const attention::ReadingErrors errors = attention::reading_errors(alignment, attention::kEndSlackTokens);
  expect(errors.skips + errors.repeats == 0 && attention::focus(alignment) == 1 &&
         attention::distance_from_line(alignment) == 0);
  expect(attention::within_one_token(
             alignment.peaks(),
             attention::reference_path(attention::token_end_frames(alignment, 1, 2), 2, 1)) == 1);
}

}  // namespace

void use_attention() {
  using namespace attention;
  use_products();
  use_metrics();
  const auto random = [](at::IntArrayRef shape) { return at::randn(shape) / 4; };
  const StepLayout layout({3, 2});
  expect(layout.rows() == layout.first_rows().back() && layout.row(1, 1) == layout.first_row(1) + 1 &&
         layout.running(2) == 1);
  expect(layout.sequences() == 2 && layout.steps() == layout.length(layout.order()[0]) &&
         layout.map_rows([](std::int64_t, std::int64_t step) { return step; }).back() == 2);
  const LstmFeed feed{.gates = random({5, 16}), .hidden_mask = {}, .cell_mask = {}, .disposable = false};
  const Tensor weight = random({16, 10}), recurrent = random({16, 4});
  const Memory memory{.values = random({2, 7, 6}), .lengths = {7, 4}};
  expect(memory.padding(2).sum().item<int>() == 3);

  const LstmState zeros = zero_state(recurrent, layout);
  const LstmState lstm = lstm_step(feed.at_step(layout, 0), {}, zeros, recurrent);
  expect(at::allclose(lstm.cell, lstm_cell(feed.split(layout)[0], at::zeros({2, 16}), zeros.cell).cell));
  expect(at::allclose(lstm.hidden, step_rows(lstm_scan(feed, recurrent, layout, Path::kFused), layout, 0),
                      1e-4, 1e-5));

  const Prior prior = beta_binomial_prior(11, 0.1, 0.9, 1e-6);
  const DcaWeights dca{.query = random({8, 4}),
                       .query_bias = random({8}),
                       .filter = random({6, 8}),
                       .static_filters = random({2, 3}),
                       .mix = random({8, 4}),
                       .mix_bias = random({8}),
                       .energy = random({8}),
                       .prior = prior};
  const DcaState first = initial_dca_state(memory);
  expect(dca.tensors().size() == 7 && prior.log_taps.size() == 11 &&
         prior_logits(first.log_alignment, prior).min().item<float>() >= prior.log_floor);
  const AttentionScan scan = attention_scan;
  const AttentionOutputs fused = scan(feed, weight, dca, memory, layout, Path::kFused);
  const AttentionOutputs plain = reference_scan(
      feed, weight, layout, first,
      [&](const Tensor& query, const DcaState& previous) { return dca_step(query, previous, memory, dca); });
  expect(at::allclose(fused.alignments, plain.alignments, 1e-3, 1e-4) &&
         at::allclose(fused.queries, plain.queries, 1e-3, 1e-4));

  const LocationWeights location{.query = random({8, 4}),
                                 .key = random({8, 6}),
                                 .filters = random({2, 2, 3}),
                                 .mix = random({8, 2}),
                                 .energy = random({8}),
                                 .energy_bias = random({1}),
                                 .sigmoid = false};
  const LocationState state =
      location_step(lstm.hidden, initial_location_state(memory, location), memory, location);
  expect(at::equal(state.total, state.alignment) && state.keys.size(2) == 8);
  expect(at::allclose(state.context,
                      step_rows(location_scan(feed, weight, location, memory, layout).contexts, layout, 0),
                      1e-3, 1e-4));
}

void use_amp() {
  using namespace amp;
  for (const Precision precision : {Precision::kFp32, Precision::kBf16, Precision::kFp16}) {
    const Autocast scope(precision);
    expect(choose_precision(name_of(precision)) == precision);
  }
  for (const Fault fault :
       {Fault::kNone, Fault::kOverflow, Fault::kNonFiniteGradient, Fault::kNonFiniteLoss, Fault::kBlowUp})
    expect(!describe(fault).empty());
  static_assert(LossScaler::kFloor < LossScaler::kCeiling &&
                LossScaler::kGrowthSteps > DivergenceGuard::kPatienceSteps);
  Supervisor supervisor{.precision = Precision::kFp16,
                        .spike_limit = 2,
                        .clip_norm = 1,
                        .scaler = {.scale = LossScaler::kInitial, .clean_steps = 0},
                        .guard = {.mean_loss = 0, .best_mean_loss = 0, .skips_in_a_row = 0},
                        .typical_norms = {}};
  const Tensor weight = at::ones({1}).requires_grad_();
  supervisor.scaled(weight.sum()).backward();
  const Inspection seen = supervisor.inspect(1, {weight});
  expect(seen.fault == Fault::kNone && seen.routine() && !seen.skipped() && seen.norm == seen.norms[0] &&
         seen.loss_scale == supervisor.loss_scale());
  expect(!supervisor.guard.diverged() && !supervisor.guard.plausible(2 * DivergenceGuard::kBlowUp));
  supervisor.guard.expect_other_losses();

  DeviceSupervisor on_device(supervisor, 1, at::kCPU);
  on_device.scaled(weight.sum()).backward();
  const Tensor record = on_device.inspect(weight.detach().sum(), {weight});
  expect(DeviceSupervisor::read(record, supervisor).skipped() == on_device.skipped().item<bool>());
}
