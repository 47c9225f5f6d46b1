#include "model/convolution.h"

#include "attention/product.h"

namespace tacodca::model {
namespace {

using attention::ProductFormat;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr std::int64_t kTaps = 5;

/// With zero rows around each utterance, a convolution is one product for each tap, on shifted views.
class Gaps {
 public:
  Gaps(std::vector<std::int64_t> lengths, std::int64_t taps) : lengths_(std::move(lengths)), gap_(taps / 2) {}

  Tensor insert(const Tensor& joined) const {
    const Tensor zeros = at::zeros({gap_, joined.size(1)}, joined.options());
    std::vector<Tensor> parts{zeros};
    for (const Tensor& utterance : joined.split_with_sizes(lengths_)) parts.insert(parts.end(), {utterance, zeros});
    return at::cat(parts);
  }

  /// Everything but the outer gaps, moved by `shift` rows.
  Tensor inner(const Tensor& gapped, std::int64_t shift = 0) const {
    return gapped.narrow(0, gap_ + shift, gapped.size(0) - 2 * gap_);
  }

  /// Sums inner(gapped, direction * (tap - centre)) * weights[tap], and joins the utterances again.
  Tensor correlate(const Tensor& gapped, const Tensor& weights, std::int64_t direction) const {
    const Tensor sum = at::mm(inner(gapped, -direction * gap_), weights[0]);
    for (std::int64_t tap = 1; tap < weights.size(0); ++tap) {
      sum.addmm_(inner(gapped, direction * (tap - gap_)), weights[tap]);
    }
    std::vector<Tensor> parts;
    std::int64_t row = 0;
    for (const std::int64_t length : lengths_) {
      parts.push_back(sum.narrow(0, row, length));
      row += length + gap_;
    }
    return at::cat(parts);
  }

 private:
  std::vector<std::int64_t> lengths_;
  std::int64_t gap_;
};

struct Convolution : torch::autograd::Function<Convolution> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight, const Ragged& ragged,
                        ProductFormat format) {
    const Gaps gaps(ragged.lengths(), weight.size(2));
    const Tensor gapped = gaps.insert(format.operand(input));
    const Tensor weights = format.operand(weight.permute({2, 0, 1}).contiguous());  // [taps, out, in]
    context->save_for_backward({gapped, weights});
    context->saved_data["lengths"] = ragged.lengths();
    context->saved_data["rounding"] = static_cast<std::int64_t>(format.rounding());
    return format.result(gaps.correlate(gapped, weights.transpose(1, 2), 1));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const attention::NoAutocast no_autocast;
    const ProductFormat format(static_cast<kernels::Rounding>(context->saved_data["rounding"].toInt()));
    const variable_list saved = context->get_saved_variables();
    const Tensor& weights = saved[1];
    const std::int64_t taps = weights.size(0);
    const Gaps gaps(context->saved_data["lengths"].toIntVector(), taps);
    const Tensor gradient = gaps.insert(format.operand(gradients[0]));
    const Tensor d_weights = at::empty_like(weights);
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      Tensor out = d_weights[tap];
      at::mm_out(out, gaps.inner(gradient).t(), gaps.inner(saved[0], tap - taps / 2));
    }
    return {format.result(gaps.correlate(gradient, weights, -1)), format.result(d_weights).permute({1, 2, 0}),
            Tensor(), Tensor()};
  }
};

}  // namespace

Tensor convolve(const Tensor& input, const Tensor& weight, const Ragged& ragged) {
  const ProductFormat format = ProductFormat::current();
  const attention::NoAutocast no_autocast;
  return Convolution::apply(input, weight, ragged, format);
}

ConvolutionBlock::ConvolutionBlock(Parameters& parameters, const std::string& name, int in, int out,
                                   Activation activation, double dropout)
    : activation_(activation),
      dropout_(name, dropout),
      weight_(parameters.glorot(name + ".weight", {out, in, kTaps})),
      // A block without activation ends a residual branch, which learns sooner from a quiet start.
      scale_(parameters.weight(name + ".scale", at::full({out}, activation == Activation::kNone ? 0.05F : 1.0F))),
      shift_(parameters.weight(name + ".shift", at::zeros({out}))),
      mean_(parameters.statistic(name + ".mean", at::zeros({out}))),
      variance_(parameters.statistic(name + ".variance", at::ones({out}))) {}

Tensor ConvolutionBlock::operator()(const Tensor& input, const Ragged& ragged, const Pass& pass) const {
  const bool batch_statistics = pass.training && ragged.rows() > 1;
  Tensor values = at::batch_norm(convolve(input, weight_, ragged), scale_, shift_, mean_, variance_,
                                 batch_statistics, /*momentum=*/0.1, /*eps=*/1e-5, /*cudnn_enabled=*/false);
  if (activation_ == Activation::kRelu) values.relu_();
  if (activation_ == Activation::kTanh) values.tanh_();
  return dropout_(values, pass, ragged);
}

}  // namespace tacodca::model
