#pragma once

// One step of location-sensitive attention for one utterance, forward and backward, all in FP32.
// attention/location/location.cpp states the same mathematics in plain operations.

#include "backend/kernels/scratch.h"

namespace tacodca::kernels {

struct LocationScratch : ScratchLayout {
  int stride;
  int margin;       ///< Room for a filter to hang over either end.
  int wide_stride;  ///< The length of a "wide" row, which has both margins.

  std::int64_t channels;   ///< [2], wide: the previous alignment and the sum of all; zero outside the tokens.
  std::int64_t features;   ///< [F, stride], and in backward their gradient.
  std::int64_t layer;      ///< [W, stride]: the tanh layer, and in backward the gradient of its input.
  std::int64_t energy;     ///< [stride]
  std::int64_t d_energy;   ///< [stride]
  std::int64_t transpose;  ///< [stride, F]
  std::int64_t d_filters;  ///< [F, margin]
  std::int64_t d_taps;     ///< [L], wide.

  constexpr LocationScratch(const AttentionModel& model, int tokens)
      : stride(padded_tokens(tokens)),
        margin(padded_tokens(model.location.filter_length)),
        wide_stride(stride + 2 * margin),
        channels(take(2, wide_stride) + margin),
        features(take(model.location.filter_count, stride)),
        layer(take(model.width, stride)),
        energy(take(1, stride)),
        d_energy(take(1, stride)),
        transpose(take(model.location.filter_count, stride)),
        d_filters(take(model.location.filter_count, margin)),
        d_taps(take(model.location.filter_length, wide_stride) + margin) {}
};

template <class Executor>
class LocationKernel {
 public:
  TACODCA_BODY LocationKernel(const Executor& executor, const AttentionModel& model, const AttentionRow& row,
                              float* scratch)
      : executor_(executor),
        model_(model),
        row_(row),
        at_(model, row.tokens),
        scratch_(scratch),
        filters_(model.location.filter_count),
        length_(model.location.filter_length) {}

  TACODCA_BODY void forward() const {
    compute_energies();
    const auto logit = [&](auto lane) {
      const Value energy = lane.load(scratch_ + at_.energy);
      return model_.location.sigmoid ? -softplus<Executor>(-energy) : energy;
    };
    const Value peak(executor_.max(row_.tokens, logit));
    const Value total(
        executor_.sum(row_.tokens, [&](auto lane) { return Executor::exp(logit(lane) - peak); }));
    executor_.each(row_.tokens, [&](auto lane) {
      const Value weight = exp_or_zero<Executor>(logit(lane) - peak) / total;
      lane.store(row_.alignment, weight);
      lane.store(row_.carried, lane.load(row_.previous_carried) + weight);
    });
    context_forward(executor_, model_, row_);
  }

  /// Recomputes the tanh layer, which is far too large to keep for every step.
  TACODCA_BODY void backward(const AttentionGradients& grad) const {
    compute_energies();
    softmax_backward(grad);
    layer_backward(grad);
    fill(scratch_ + at_.d_taps - at_.margin, std::int64_t{length_} * at_.wide_stride);
    fill(grad.carried_alignment, row_.tokens);
    filters_backward(0, grad.weights, grad.carried_alignment);
    filters_backward(1, grad.weights, grad.carried);
  }

 private:
  using Value = typename Executor::Value;

  TACODCA_BODY float* layer_row(int unit) const {
    return scratch_ + at_.layer + std::int64_t{unit} * at_.stride;
  }
  TACODCA_BODY float* channel(int index) const { return scratch_ + at_.channels + index * at_.wide_stride; }
  TACODCA_BODY void fill(float* values, std::int64_t count) const {
    executor_.each(count, [&](auto lane) { lane.store(values, Value(0.0F)); });
  }

  TACODCA_BODY void compute_energies() const {
    const LocationModel& location = model_.location;
    float* features = scratch_ + at_.features;
    fill(channel(0) - at_.margin, 2 * at_.wide_stride);
    executor_.each(row_.tokens, [&](auto lane) {
      lane.store(channel(0), lane.load(row_.previous_alignment));
      lane.store(channel(1), lane.load(row_.previous_carried));
    });
    for (int index = 0; index < 2; ++index) {
      executor_.matmul({features, at_.stride, location.filters + index * length_, 2 * length_, 1,
                        channel(index) - length_ / 2, 1, filters_, at_.stride, length_, index > 0});
    }
    executor_.matmul({layer_row(0), at_.stride, location.mix, filters_, 1, features, at_.stride, model_.width,
                      at_.stride, filters_});
    executor_.each(at_.stride, [&](auto lane) {
      Value sum(location.energy_bias[0]);
      for (int unit = 0; unit < model_.width; ++unit) {
        const Value value = Executor::tanh(lane.load(layer_row(unit)) + Value(row_.key[unit]) +
                                           lane.load(row_.memory_keys + unit * row_.memory_stride));
        lane.store(layer_row(unit), value);
        sum += Value(location.energy[unit]) * value;
      }
      lane.store(scratch_ + at_.energy, sum);
    });
  }

  /// Leaves the gradient of the energies in scratch, zero outside the tokens.
  TACODCA_BODY void softmax_backward(const AttentionGradients& grad) const {
    float* from_context = scratch_ + at_.transpose;
    context_backward(executor_, model_, row_, grad, from_context);
    const auto d_weight = [&](auto lane) {
      return lane.load(from_context) + lane.load(grad.carried_alignment) + lane.load(grad.carried);
    };
    const Value total(
        executor_.sum(row_.tokens, [&](auto lane) { return d_weight(lane) * lane.load(row_.alignment); }));
    fill(scratch_ + at_.d_energy, at_.stride);
    executor_.each(row_.tokens, [&](auto lane) {
      Value d_energy = lane.load(row_.alignment) * (d_weight(lane) - total);
      if (model_.location.sigmoid) d_energy *= Executor::sigmoid(-lane.load(scratch_ + at_.energy));
      lane.store(scratch_ + at_.d_energy, d_energy);
    });
  }

  /// Replaces the features with their gradient.
  TACODCA_BODY void layer_backward(const AttentionGradients& grad) const {
    float* features = scratch_ + at_.features;
    float* transpose = scratch_ + at_.transpose;
    float* d_mix = grad.weights + filters_ * 2 * length_;
    float* d_energy_weights = d_mix + model_.width * filters_;
    executor_.add_row_sums(d_energy_weights + model_.width, 1, at_.stride,
                           [&](int, auto lane) { return lane.load(scratch_ + at_.d_energy); });
    executor_.add_row_sums(d_energy_weights, model_.width, at_.stride, [&](int unit, auto lane) {
      const Value value = lane.load(layer_row(unit));
      const Value d_energy = lane.load(scratch_ + at_.d_energy);
      const Value d_input = d_energy * Value(model_.location.energy[unit]) * (Value(1.0F) - value * value);
      float* d_keys = grad.memory_keys + unit * row_.memory_stride;
      lane.store(layer_row(unit), d_input);
      lane.store(d_keys, lane.load(d_keys) + d_input);
      return d_energy * value;
    });
    fill(grad.key, model_.width);
    executor_.add_row_sums(grad.key, model_.width, at_.stride,
                           [&](int unit, auto lane) { return lane.load(layer_row(unit)); });
    executor_.each_scalar(row_.tokens, [&](int token) {
      for (int f = 0; f < filters_; ++f) transpose[token * filters_ + f] = features[f * at_.stride + token];
    });
    executor_.matmul({d_mix, filters_, layer_row(0), at_.stride, 1, transpose, filters_, model_.width,
                      filters_, row_.tokens, true});
    executor_.matmul({features, at_.stride, model_.location.mix, 1, filters_, layer_row(0), at_.stride,
                      filters_, at_.stride, model_.width});
  }

  /// Adds to the gradients of one channel's filters, and of the channel itself.
  TACODCA_BODY void filters_backward(int index, float* d_weights, float* d_channel) const {
    const float* d_features = scratch_ + at_.features;
    float* d_filters = scratch_ + at_.d_filters;
    float* d_taps = scratch_ + at_.d_taps;
    executor_.matmul({d_filters, at_.margin, d_features, at_.stride, 1, channel(index) - length_ / 2, 1,
                      filters_, at_.margin, row_.tokens});
    executor_.each(length_, [&](auto lane) {
      for (int f = 0; f < filters_; ++f) {
        float* sum = d_weights + (2 * f + index) * length_;
        lane.store(sum, lane.load(sum) + lane.load(d_filters + f * at_.margin));
      }
    });
    executor_.matmul({d_taps, at_.wide_stride, model_.location.filters + index * length_, 1, 2 * length_,
                      d_features, at_.stride, length_, at_.stride, filters_});
    executor_.each(row_.tokens, [&](auto lane) {
      Value sum = lane.load(d_channel);
      for (int tap = 0; tap < length_; ++tap)
        sum += lane.load(d_taps + std::int64_t{tap} * at_.wide_stride + length_ / 2 - tap);
      lane.store(d_channel, sum);
    });
  }

  const Executor& executor_;
  const AttentionModel& model_;
  const AttentionRow& row_;
  const LocationScratch at_;
  float* const scratch_;
  const int filters_;
  const int length_;
};

}  // namespace tacodca::kernels
