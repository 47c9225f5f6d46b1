#pragma once

// One step of dynamic convolution attention for one utterance, forward and backward, all in FP32.
// attention/dca/dca.cpp states the same mathematics in plain operations.

#include <cmath>
#include <cstdint>

#include "backend/kernels/scratch.h"

namespace tacodca::kernels {

/// A log weight under this is not carried to the next step. Otherwise a trace that attention left behind can
/// grow unseen for longer than any training clip lasts, and then take over and repeat words.
inline constexpr float kFaintestLogWeight = -20;

/// Offsets into the caller's scratch. Tokens run along rows of `stride` values; F is the number of filters.
struct DcaScratch : ScratchLayout {
  /// The tanh layer is made for this many tokens at a time, so that a sentence fits a GPU's shared memory.
  static constexpr int kMaxTileTokens = 128;

  int stride;
  int tile;
  int filter_stride;
  /// The length of a "wide" row, which has room for the filter or the prior to hang over both ends.
  int wide_stride;
  int margin;

  std::int64_t alignment;      ///< Wide; zero outside the tokens.
  std::int64_t log_alignment;  ///< Wide; no mass outside the tokens.
  std::int64_t filters;        ///< [F, L]
  std::int64_t features;       ///< [F, stride]
  std::int64_t layer;          ///< [W, tile]: the tanh layer's input, and in backward its gradient.
  std::int64_t prior;          ///< Wide; before the floor.
  std::int64_t energy;         ///< Wide; in backward its gradient.
  std::int64_t transpose;      ///< [tile, F], or [stride]
  std::int64_t d_filters;      ///< [F, filter_stride]
  std::int64_t d_taps;         ///< [L, wide_stride], in the memory of `layer`

  constexpr DcaScratch(const DcaModel& model, int tokens)
      : stride(padded_tokens(tokens)),
        tile(stride < kMaxTileTokens ? stride : kMaxTileTokens),
        filter_stride(padded_tokens(model.filter_length)),
        wide_stride(stride + 2 * padded_tokens(model.filter_length + model.prior_length)),
        margin((wide_stride - stride) / 2),
        alignment(take(1, wide_stride) + margin),
        log_alignment(take(1, wide_stride) + margin),
        filters(take(model.static_count + model.dynamic_count, filter_stride)),
        features(take(model.static_count + model.dynamic_count, stride)),
        layer(take(
            1, larger(std::int64_t{model.width} * tile, std::int64_t{model.filter_length} * wide_stride))),
        prior(take(1, wide_stride) + margin),
        energy(take(1, wide_stride) + margin),
        transpose(take(1, larger(std::int64_t{model.static_count + model.dynamic_count} * tile, stride))),
        d_filters(take(model.static_count + model.dynamic_count, filter_stride)),
        d_taps(layer + margin) {}

  static constexpr std::int64_t larger(std::int64_t a, std::int64_t b) { return a < b ? b : a; }
};

/// What it carries from step to step is the log alignment, and its "output" layer makes the dynamic filters.
template <class Executor>
class DcaKernel {
 public:
  TACODCA_BODY DcaKernel(const Executor& executor, const AttentionModel& model, const AttentionRow& row,
                         float* scratch)
      : executor_(executor),
        attention_(model),
        model_(model.dca),
        row_(row),
        at_(model.dca, row.tokens),
        scratch_(scratch),
        filters_(model_.static_count + model_.dynamic_count),
        half_(model_.filter_length / 2) {}

  TACODCA_BODY void forward() const {
    executor_.each(model_.width, [&](auto lane) {
      lane.store(row_.key, Executor::tanh(lane.load(row_.key) + lane.load(model_.query_bias)));
    });
    compute_features_and_prior();

    float* energy = scratch_ + at_.energy;
    for (int first = 0; first < at_.stride; first += at_.tile) {
      executor_.each(compute_layer(first), [&](auto lane) {
        Value sum(0.0F);
        for (int unit = 0; unit < model_.width; ++unit)
          sum += Value(model_.energy[unit]) * activation(lane, unit);
        const Value prior = lane.load(scratch_ + at_.prior + first);
        lane.store(energy + first, sum + Executor::larger(prior, Value(model_.log_floor)));
      });
    }
    const Value peak(executor_.max(row_.tokens, [&](auto lane) { return lane.load(energy); }));
    const Value log_total(std::log(
        executor_.sum(row_.tokens, [&](auto lane) { return Executor::exp(lane.load(energy) - peak); })));
    executor_.each(row_.tokens, [&](auto lane) {
      const Value log_weight = lane.load(energy) - peak - log_total;
      const Value one_if_kept = Executor::zero_under(log_weight, kFaintestLogWeight, Value(1.0F));
      lane.store(row_.carried, log_weight + (Value(1.0F) - one_if_kept) * (Value(kNoMass) - log_weight));
      lane.store(row_.alignment, exp_or_zero<Executor>(log_weight));
    });
    context_forward(executor_, attention_, row_);
  }

  /// Recomputes the tanh layer, which is far too large to keep for every step.
  TACODCA_BODY void backward(const AttentionGradients& grad) const {
    compute_features_and_prior();
    softmax_backward(grad);
    for (int first = 0; first < at_.stride; first += at_.tile) layer_backward(grad, first);
    filters_backward(grad);
    carry_backward(grad);
  }

 private:
  using Value = typename Executor::Value;

  template <class Lane>
  TACODCA_BODY Value activation(Lane lane, int unit) const {
    return Executor::tanh(lane.load(layer_row(unit)) + Value(model_.mix_bias[unit]));
  }
  TACODCA_BODY float* layer_row(int unit) const {
    return scratch_ + at_.layer + std::int64_t{unit} * at_.tile;
  }

  TACODCA_BODY void fill_wide(std::int64_t offset, int rows, float value) const {
    executor_.each(std::int64_t{rows} * at_.wide_stride,
                   [&](auto lane) { lane.store(scratch_ + offset - at_.margin, Value(value)); });
  }
  TACODCA_BODY void copy(int count, const float* from, float* to) const {
    executor_.each(count, [&](auto lane) { lane.store(to, lane.load(from)); });
  }

  TACODCA_BODY void compute_features_and_prior() const {
    const int length = model_.filter_length;
    const int dynamic_size = model_.dynamic_count * length;
    float* filters = scratch_ + at_.filters;
    float* features = scratch_ + at_.features;
    const float* log_alignment = scratch_ + at_.log_alignment;
    fill_wide(at_.alignment, 1, 0.0F);
    fill_wide(at_.log_alignment, 1, kNoMass);
    copy(row_.tokens, row_.previous_alignment, scratch_ + at_.alignment);
    copy(row_.tokens, row_.previous_carried, scratch_ + at_.log_alignment);

    copy(model_.static_count * length, model_.static_filters, filters);
    executor_.matmul({filters + model_.static_count * length, 0, row_.key, 0, 1, model_.filter_transpose,
                      dynamic_size, 1, dynamic_size, model_.width});
    executor_.matmul({features, at_.stride, filters, length, 1, scratch_ + at_.alignment - half_, 1, filters_,
                      at_.stride, length});

    fill_wide(at_.prior, 1, 0.0F);
    executor_.each(at_.stride, [&](auto lane) {
      const auto term = [&](int tap) { return lane.load(log_alignment - tap) + Value(model_.log_taps[tap]); };
      Value peak = term(0);
      for (int tap = 1; tap < model_.prior_length; ++tap) peak = Executor::larger(peak, term(tap));
      Value sum(0.0F);
      for (int tap = 0; tap < model_.prior_length; ++tap) sum += Executor::exp(term(tap) - peak);
      lane.store(scratch_ + at_.prior, peak + Executor::log(sum));
    });
  }

  /// Computes the tanh layer's input for the tile that starts at token `first`. Returns its length, with
  /// padding.
  TACODCA_BODY int compute_layer(int first) const {
    const int count = at_.stride - first < at_.tile ? at_.stride - first : at_.tile;
    executor_.matmul({layer_row(0), at_.tile, model_.mix, filters_, 1, scratch_ + at_.features + first,
                      at_.stride, model_.width, count, filters_});
    return count;
  }

  /// Leaves the gradient of the energies in scratch, zero outside the tokens.
  TACODCA_BODY void softmax_backward(const AttentionGradients& grad) const {
    float* d_energy = scratch_ + at_.energy;
    float* from_context = scratch_ + at_.transpose;
    context_backward(executor_, attention_, row_, grad, from_context);
    fill_wide(at_.energy, 1, 0.0F);
    const Value total(executor_.sum(row_.tokens, [&](auto lane) {
      const Value d_log_weight =
          lane.load(grad.carried) + lane.load(from_context) * lane.load(row_.alignment);
      lane.store(d_energy, d_log_weight);
      return d_log_weight;
    }));
    executor_.each(row_.tokens, [&](auto lane) {
      lane.store(d_energy, lane.load(d_energy) - total * lane.load(row_.alignment));
    });
  }

  /// Replaces a tile's features with their gradient.
  TACODCA_BODY void layer_backward(const AttentionGradients& grad, int first) const {
    float* features = scratch_ + at_.features + first;
    float* transpose = scratch_ + at_.transpose;
    float* d_mix = grad.weights + model_.static_count * model_.filter_length;
    float* d_mix_bias = d_mix + model_.width * filters_;
    float* d_energy_weights = d_mix_bias + model_.width;
    const int count = compute_layer(first);
    const int tokens = row_.tokens - first < count ? row_.tokens - first : count;
    executor_.add_row_sums(d_energy_weights, model_.width, count, [&](int unit, auto lane) {
      const Value value = activation(lane, unit);
      const Value d_energy = lane.load(scratch_ + at_.energy + first);
      lane.store(layer_row(unit), d_energy * Value(model_.energy[unit]) * (Value(1.0F) - value * value));
      return d_energy * value;
    });
    executor_.add_row_sums(d_mix_bias, model_.width, count,
                           [&](int unit, auto lane) { return lane.load(layer_row(unit)); });
    executor_.each_scalar(tokens, [&](int token) {
      for (int f = 0; f < filters_; ++f) transpose[token * filters_ + f] = features[f * at_.stride + token];
    });
    executor_.matmul({d_mix, filters_, layer_row(0), at_.tile, 1, transpose, filters_, model_.width, filters_,
                      tokens, true});
    executor_.matmul({features, at_.stride, model_.mix, 1, filters_, layer_row(0), at_.tile, filters_, count,
                      model_.width});
  }

  TACODCA_BODY void filters_backward(const AttentionGradients& grad) const {
    const int length = model_.filter_length;
    float* d_filters = scratch_ + at_.d_filters;
    executor_.matmul({d_filters, at_.filter_stride, scratch_ + at_.features, at_.stride, 1,
                      scratch_ + at_.alignment - half_, 1, filters_, at_.filter_stride, row_.tokens});
    executor_.each_scalar(length, [&](int tap) {
      for (int f = 0; f < model_.static_count; ++f) {
        grad.weights[f * length + tap] += d_filters[f * at_.filter_stride + tap];
      }
      for (int f = 0; f < model_.dynamic_count; ++f) {
        grad.output[f * length + tap] = d_filters[(model_.static_count + f) * at_.filter_stride + tap];
      }
    });
    executor_.matmul({grad.key, 0, grad.output, 0, 1, model_.filter, model_.width, 1, model_.width,
                      model_.dynamic_count * length});
    executor_.each(model_.width, [&](auto lane) {
      const Value key = lane.load(row_.key);
      lane.store(grad.key, lane.load(grad.key) * (Value(1.0F) - key * key));
    });
  }

  /// The gradient of the previous log alignment, through the convolutions and through the prior.
  TACODCA_BODY void carry_backward(const AttentionGradients& grad) const {
    const int length = model_.filter_length;
    float* d_taps = scratch_ + at_.d_taps;
    float* d_prior = scratch_ + at_.energy;
    const float* prior = scratch_ + at_.prior;
    fill_wide(at_.d_taps, length, 0.0F);
    executor_.matmul({d_taps, at_.wide_stride, scratch_ + at_.filters, 1, length, scratch_ + at_.features,
                      at_.stride, length, at_.stride, filters_});
    executor_.each(at_.stride, [&](auto lane) {
      lane.store(d_prior, Executor::zero_under(lane.load(prior), model_.log_floor, lane.load(d_prior)));
    });

    float* carried = scratch_ + at_.transpose;
    executor_.each(at_.stride, [&](auto lane) {
      Value sum(0.0F);
      for (int tap = 0; tap < length; ++tap) {
        sum += lane.load(d_taps + std::int64_t{tap} * at_.wide_stride + half_ - tap);
      }
      sum *= lane.load(scratch_ + at_.alignment);
      const Value log_weight = lane.load(scratch_ + at_.log_alignment);
      for (int tap = 0; tap < model_.prior_length; ++tap) {
        // Each factor is this token's share of a later token's prior, so it is at most 1.
        sum += lane.load(d_prior + tap) *
               exp_or_zero<Executor>(log_weight + Value(model_.log_taps[tap]) - lane.load(prior + tap));
      }
      lane.store(carried, sum);
    });
    copy(row_.tokens, carried, grad.carried);
  }

  const Executor& executor_;
  const AttentionModel& attention_;
  const DcaModel& model_;
  const AttentionRow& row_;
  const DcaScratch at_;
  float* const scratch_;
  const int filters_;
  const int half_;
};

}  // namespace tacodca::kernels
