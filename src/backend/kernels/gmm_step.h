#pragma once

// One step of GMM attention for one utterance, forward and backward, all in FP32.
// attention/gmm/gmm.cpp states the same mathematics in plain operations.

#include "backend/kernels/scratch.h"

namespace tacodca::kernels {

struct GmmScratch : ScratchLayout {
  std::int64_t raw;         ///< [3, K]: the output layer, for the weights, the steps and the deviations.
  std::int64_t weights;     ///< [K]
  std::int64_t precisions;  ///< [K]: one over each deviation.
  std::int64_t heights;     ///< [K]
  std::int64_t moments;     ///< [3, K]: sums over the tokens, in backward.
  std::int64_t positions;   ///< [tokens]
  std::int64_t d_alignment;

  constexpr GmmScratch(const GmmModel& model, int tokens)
      : raw(take(3, model.components)),
        weights(take(1, model.components)),
        precisions(take(1, model.components)),
        heights(take(1, model.components)),
        moments(take(3, model.components)),
        positions(take(1, tokens)),
        d_alignment(take(1, padded_tokens(tokens))) {}
};

template <class Executor>
class GmmKernel {
 public:
  TACODCA_BODY GmmKernel(const Executor& executor, const AttentionModel& model, const AttentionRow& row,
                         float* scratch)
      : executor_(executor),
        model_(model),
        row_(row),
        at_(model.gmm, row.tokens),
        scratch_(scratch),
        count_(model.gmm.components) {}

  TACODCA_BODY void forward() const {
    executor_.each(model_.width, [&](auto lane) {
      lane.store(row_.key, Executor::tanh(lane.load(row_.key) + lane.load(model_.gmm.query_bias)));
    });
    compute_mixture();
    executor_.each(count_, [&](auto lane) {
      lane.store(row_.carried, lane.load(row_.previous_carried) + softplus<Executor>(lane.load(raw(1))));
    });
    executor_.each(row_.tokens, [&](auto lane) {
      Value sum(0.0F);
      for (int k = 0; k < count_; ++k) sum += Value(scratch_[at_.heights + k]) * bell(distance(lane, k));
      lane.store(row_.alignment, sum);
    });
    context_forward(executor_, model_, row_);
  }

  TACODCA_BODY void backward(const AttentionGradients& grad) const {
    compute_mixture();
    float* moments = scratch_ + at_.moments;
    context_backward(executor_, model_, row_, grad, scratch_ + at_.d_alignment);
    executor_.each(3 * count_, [&](auto lane) { lane.store(moments, Value(0.0F)); });
    executor_.add_row_sums(moments, 3 * count_, row_.tokens, [&](int moment, auto lane) {
      const int k = moment % count_;
      const Value away = distance(lane, k);
      Value term = lane.load(scratch_ + at_.d_alignment) * Value(scratch_[at_.heights + k]) * bell(away);
      for (int power = moment / count_; power > 0; --power) term *= away;
      return term;
    });

    const Value total(executor_.sum(count_, [&](auto lane) { return lane.load(moments); }));
    executor_.each(count_, [&](auto lane) {
      const Value precision = lane.load(scratch_ + at_.precisions);
      const Value d_mean = lane.load(grad.carried) + precision * lane.load(moments + count_);
      const Value d_deviation = precision * (lane.load(moments + 2 * count_) - lane.load(moments));
      lane.store(grad.carried, d_mean);
      lane.store(grad.output, lane.load(moments) - total * lane.load(scratch_ + at_.weights));
      lane.store(grad.output + count_, d_mean * Executor::sigmoid(lane.load(raw(1))));
      lane.store(grad.output + 2 * count_,
                 Executor::zero_under(softplus<Executor>(lane.load(raw(2))), kLeastDeviation,
                                      d_deviation * Executor::sigmoid(lane.load(raw(2)))));
    });
    executor_.each(3 * count_, [&](auto lane) {
      lane.store(grad.weights, lane.load(grad.weights) + lane.load(grad.output));
    });
    executor_.matmul(
        {grad.key, 0, grad.output, 0, 1, model_.gmm.output, model_.width, 1, model_.width, 3 * count_});
    executor_.each(model_.width, [&](auto lane) {
      const Value hidden = lane.load(row_.key);
      lane.store(grad.key, lane.load(grad.key) * (Value(1.0F) - hidden * hidden));
    });
  }

 private:
  using Value = typename Executor::Value;

  TACODCA_BODY float* raw(int part) const { return scratch_ + at_.raw + part * count_; }
  TACODCA_BODY static Value bell(Value away) { return exp_or_zero<Executor>(Value(-0.5F) * away * away); }

  /// How far each token is from component k's mean, in deviations.
  template <class Lane>
  TACODCA_BODY Value distance(Lane lane, int k) const {
    return (lane.load(scratch_ + at_.positions) - Value(row_.carried[k])) *
           Value(scratch_[at_.precisions + k]);
  }

  TACODCA_BODY void compute_mixture() const {
    constexpr float kUnitHeight = 0.3989422804F;  // The peak of the standard normal density.
    executor_.each_scalar(row_.tokens,
                          [&](int token) { scratch_[at_.positions + token] = static_cast<float>(token); });
    executor_.each(3 * count_, [&](auto lane) { lane.store(raw(0), lane.load(model_.gmm.output_bias)); });
    executor_.matmul({raw(0), 0, row_.key, 0, 1, model_.gmm.output_transpose, 3 * count_, 1, 3 * count_,
                      model_.width, true});
    const Value peak(executor_.max(count_, [&](auto lane) { return lane.load(raw(0)); }));
    const Value total(
        executor_.sum(count_, [&](auto lane) { return Executor::exp(lane.load(raw(0)) - peak); }));
    executor_.each(count_, [&](auto lane) {
      const Value weight = exp_or_zero<Executor>(lane.load(raw(0)) - peak) / total;
      const Value precision = Value(1.0F) / Executor::larger(softplus<Executor>(lane.load(raw(2))),
                                                             Value(float{kLeastDeviation}));
      lane.store(scratch_ + at_.weights, weight);
      lane.store(scratch_ + at_.precisions, precision);
      lane.store(scratch_ + at_.heights, Value(kUnitHeight) * weight * precision);
    });
  }

  const Executor& executor_;
  const AttentionModel& model_;
  const AttentionRow& row_;
  const GmmScratch at_;
  float* const scratch_;
  const int count_;
};

}  // namespace tacodca::kernels
