// Uses every name that <tacodca/attention.h> and <tacodca/amp.h> declare, as an outside program would.

#include <ATen/ATen.h>
#include <tacodca/amp.h>
#include <tacodca/attention.h>

#include "expect.h"

void use_attention() {
  using namespace tacodca::attention;
  const auto random = [](at::IntArrayRef shape) { return (at::randn(shape) / 4).requires_grad_(); };
  const Memory memory{.values = random({2, 7, 6}), .lengths = {4, 7}};
  expect(memory.padding(2).sum().item<int>() == 3);
  const Prior prior = beta_binomial_prior(11, 0.1, 0.9, 1e-6);
  const DcaWeights dca{.query = random({8, 4}),
                       .query_bias = random({8}),
                       .filter = random({6, 8}),
                       .static_filters = random({2, 3}),
                       .mix = random({8, 4}),
                       .mix_bias = random({8}),
                       .energy = random({8}),
                       .prior = prior};
  expect(prior.log_taps.size() == 11 && prior.log_floor < 0);

  const AttentionOutputs scanned = dca_scan(random({2, 3, 16}), {2, 3}, random({16, 10}), memory, dca);
  const DcaState first = dca_step(scanned.queries.select(1, 0), initial_dca_state(memory), memory, dca);
  expect(at::allclose(scanned.alignments.select(1, 0), first.alignment, 1e-3, 1e-4) &&
         at::allclose(scanned.contexts.select(1, 0), first.context, 1e-3, 1e-4) &&
         at::allclose(first.log_alignment.exp(), first.alignment));
  scanned.contexts.sum().backward();
  for (const at::Tensor& weight : dca.tensors()) expect(weight.grad().isfinite().all().item<bool>());
}

void use_amp() {
  using namespace tacodca::amp;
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
  const at::Tensor weight = at::ones({1}).requires_grad_();
  supervisor.scaled(weight.sum()).backward();
  const Inspection seen = supervisor.inspect(1, {weight});
  expect(seen.fault == Fault::kNone && seen.routine() && !seen.skipped() && seen.norm == seen.norms[0] &&
         seen.loss_scale == supervisor.loss_scale());
  expect(!supervisor.guard.diverged() && !supervisor.guard.plausible(2 * DivergenceGuard::kBlowUp));
  supervisor.guard.reset();
  expect(supervisor.guard.mean_loss == 0);
}
