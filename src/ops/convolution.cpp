#include "ops/convolution.h"
#include "ops/matmul.h"
#include "ops/saved.h"

namespace tacodca::ops {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// With zero rows around each utterance, a convolution is one matmul whose left rows overlap.
class Gaps {
 public:
  Gaps(std::vector<std::int64_t> lengths, std::int64_t taps) : lengths_(std::move(lengths)), gap_(taps / 2) {}

  Tensor insert(const Tensor& joined) const {
    const Tensor zeros = at::zeros({gap_, joined.size(1)}, joined.options());
    std::vector<Tensor> parts{zeros};
    for (const Tensor& utterance : joined.split_with_sizes(lengths_))
      parts.insert(parts.end(), {utterance, zeros});
    return at::cat(parts);
  }

  /// Everything but the outer gaps.
  Tensor inner(const Tensor& gapped) const { return gapped.narrow(0, gap_, gapped.size(0) - 2 * gap_); }

  /// Each inner row with its neighbours: [inner rows, taps * channels].
  Tensor windows(const Tensor& gapped) const {
    return gapped.as_strided({gapped.size(0) - 2 * gap_, (2 * gap_ + 1) * gapped.size(1)},
                             {gapped.size(1), 1});
  }

  /// Multiplies the windows, and joins the utterances again. It lets go of `gapped` before that copy.
  Tensor multiply(Tensor gapped, const Tensor& right, const ExecutionContext& context) const {
    const Tensor inner_rows = matmul(windows(gapped), right, context);
    gapped.reset();
    std::vector<Tensor> parts;
    std::int64_t row = 0;
    for (const std::int64_t length : lengths_) {
      parts.push_back(inner_rows.narrow(0, row, length));
      row += length + gap_;
    }
    return at::cat(parts);
  }

 private:
  std::vector<std::int64_t> lengths_;
  std::int64_t gap_;
};

struct Convolution : torch::autograd::Function<Convolution> {
  using Recompute = decltype(Recomputable::recompute);

  static Tensor forward(AutogradContext* node, const Tensor& input, const Tensor& weight,
                        const Recomputable& kept, const Ragged& ragged, const ExecutionContext& context) {
    const NoAutocast no_autocast;
    const Gaps gaps(ragged.lengths(), weight.size(0));
    node->save_for_backward({kept.source, weight});
    node->saved_data["lengths"] = ragged.lengths();
    save(node, "recompute", kept.recompute);
    save(node, "context", context);
    return gaps.multiply(gaps.insert(input), weight.flatten(0, 1), context);
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const NoAutocast no_autocast;
    const auto context = saved<ExecutionContext>(node, "context");
    const variable_list operands = node->get_saved_variables();
    const Tensor& weight = operands[1];
    const Gaps gaps(node->saved_data["lengths"].toIntVector(), weight.size(0));
    Tensor input = gaps.insert(saved<Recompute>(node, "recompute")(operands[0]));
    Tensor gradient = gaps.insert(gradients[0]);
    const Tensor d_weight = matmul(gaps.windows(input).t(), gaps.inner(gradient), context);
    input.reset();
    std::vector<Tensor> taps = weight.unbind();
    std::ranges::reverse(taps);
    return {gaps.multiply(std::move(gradient), at::cat(taps, 1).t(), context), d_weight.view_as(weight),
            Tensor(), Tensor(), Tensor()};
  }
};

Tensor convolve_recomputable(Recomputable input, const Tensor& weight, const Ragged& ragged,
                             const ExecutionContext& context) {
  if (!input.source.defined()) {
    const at::ScalarType type = input.values.scalar_type();
    input.source = input.values.detach().to(context.saved_type() == at::kFloat ? type : context.saved_type());
    input.recompute = [type](const Tensor& saved) { return saved.to(type); };
  }
  return Convolution::apply(input.values, weight, input, ragged, context);
}

}  // namespace

Tensor convolve(const Tensor& input, const Tensor& weight, const Ragged& ragged,
                const ExecutionContext& context) {
  return convolve_recomputable({input}, weight, ragged, context);
}

Tensor convolution_weight(Parameters& parameters, const std::string& name, std::int64_t taps, int in,
                          int out) {
  return parameters.uniform(name, {taps, in, out}, std::sqrt(6.0 / static_cast<double>(taps * (in + out))));
}

ConvolutionBlock::ConvolutionBlock(Parameters& parameters, const std::string& name, int in, int out,
                                   Activation activation, double dropout)
    : weight_(convolution_weight(parameters, name + ".weight", kTaps, in, out)),
      batch_norm_(parameters, name, out, activation, dropout) {}

Tensor ConvolutionBlock::operator()(const Tensor& input, const Ragged& ragged, const Pass& pass) const {
  return in_turn({this, 1}, input, ragged, pass);
}

Tensor ConvolutionBlock::in_turn(std::span<const ConvolutionBlock> blocks, const Tensor& input,
                                 const Ragged& ragged, const Pass& pass) {
  Recomputable current{input};
  for (const ConvolutionBlock& block : blocks) {
    const Tensor convolved =
        convolve_recomputable(std::exchange(current, {}), block.weight_, ragged, pass.context);
    current = block.batch_norm_.recomputable(convolved, ragged, pass);
  }
  return current.values;
}

}  // namespace tacodca::ops
