#pragma once

// The control: DCA as Coqui TTS formulates it. Under autocast its layers run in 16 bits, it carries
// probabilities and floors the prior before the log, and it masks after the softmax.

#include "attention/autocast.h"
#include "tests/regression/step_linear.h"

namespace tacodca::control {

inline attention::AttentionOutputs coqui_steps(const attention::LstmFeed& feed, const Tensor& weight,
                                               const attention::DcaWeights& dca,
                                               const attention::Memory& memory, const ops::StepLayout& layout,
                                               const ops::ExecutionContext& how) {
  constexpr double kPriorFloor = 1e-6;
  constexpr double kMaskValue = 1e-8;
  const ops::MatmulPrecision format = how.matmul_precision();
  const StepLinear recurrent(weight, how), query(dca.query, how), filter(dca.filter, how);
  const ops::NoAutocast no_autocast;
  // The gradient is rounded on its way back too.
  const auto narrow = [&](const Tensor& values) { return format.rounded(values); };

  const Tensor padding = at::arange(memory.values.size(1)) >= at::tensor(memory.lengths).unsqueeze(1);
  const Tensor values = narrow(memory.values.masked_fill(padding.unsqueeze(2), 0));
  const Tensor taps = narrow(at::tensor(dca.prior.log_taps).exp().flip(0));

  const Tensor static_filters = narrow(dca.static_filters), mix = narrow(dca.mix),
               energy = narrow(dca.energy);
  const std::int64_t length = static_filters.size(1);

  const Tensor zeros = at::zeros({layout.sequences(), weight.size(0) / 4});
  attention::LstmState lstm{zeros, zeros};
  attention::DcaState state = attention::initial_dca_state(memory);
  std::vector<Tensor> queries, contexts, alignments;
  for (const attention::LstmFeed& step : feed.split(layout)) {
    const std::int64_t rows = step.gates.size(0);
    const auto running = [&](const Tensor& all) {
      return all.size(0) == rows ? all : all.narrow(0, 0, rows);
    };
    const Tensor operand = at::cat({running(state.context), running(lstm.hidden)}, 1);
    lstm = attention::lstm_cell(step, recurrent(operand), running(lstm.cell));

    const Tensor previous = narrow(running(state.alignment));
    const Tensor key = (query(lstm.hidden) + dca.query_bias).tanh();
    const Tensor filters =
        at::cat({static_filters.expand({rows, -1, -1}), filter(key).view({rows, -1, length})}, 1);
    const Tensor windows = at::constant_pad_nd(previous, {length / 2, length / 2}).unfold(1, length, 1);
    const Tensor features = narrow(at::bmm(windows, filters.transpose(1, 2)));
    const Tensor layer = narrow(narrow(at::linear(features, mix, dca.mix_bias)).tanh());
    const Tensor prior =
        narrow(at::constant_pad_nd(previous, {taps.size(0) - 1, 0}).unfold(1, taps.size(0), 1).matmul(taps));
    const Tensor energies = narrow(layer.matmul(energy)) + narrow(prior.clamp_min(kPriorFloor)).log();
    state.alignment = energies.softmax(1).masked_fill(running(padding), kMaskValue);
    state.context = narrow(at::bmm(narrow(state.alignment).unsqueeze(1), running(values)).squeeze(1));

    queries.push_back(lstm.hidden);
    contexts.push_back(state.context);
    alignments.push_back(state.alignment);
  }
  return {at::cat(queries), at::cat(contexts), at::cat(alignments)};
}

/// What attention::Mechanism::scan does, in that formulation.
inline attention::AttentionOutputs coqui_scan(const attention::LstmFeed& feed, const Tensor& weight,
                                              const attention::DcaWeights& dca,
                                              const attention::Memory& memory, const ops::StepLayout& layout,
                                              ops::Kernels choice) {
  return coqui_steps(feed, weight, dca, memory, layout, attention::autocast_context(at::kCPU, choice));
}

/// Teacher-forced in Coqui's formulation, and free-running in ours.
class CoquiDca : public attention::Dca {
 public:
  using Dca::Dca;

 protected:
  attention::AttentionOutputs fused_scan(const attention::LstmFeed& feed, const Tensor& weight,
                                         const attention::Memory& memory, const ops::StepLayout& layout,
                                         const ops::ExecutionContext& context) const override {
    return coqui_steps(feed, weight, weights(), memory, layout, context);
  }
};

}  // namespace tacodca::control
