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

  /// Joins the utterances of the inner rows again.
  Tensor remove(const Tensor& inner_rows) const {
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
  static Tensor forward(AutogradContext* node, const Tensor& input, const Tensor& weight,
                        const Ragged& ragged, const ExecutionContext& context, at::ScalarType saved_type) {
    const NoAutocast no_autocast;
    const Gaps gaps(ragged.lengths(), weight.size(0));
    const Tensor gapped = gaps.insert(input);
    node->save_for_backward({saved_type == at::kFloat ? gapped : gapped.to(saved_type), weight});
    node->saved_data["lengths"] = ragged.lengths();
    save(node, "context", context);
    return gaps.remove(matmul(gaps.windows(gapped), weight.flatten(0, 1), context));
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const NoAutocast no_autocast;
    const auto context = saved<ExecutionContext>(node, "context");
    const variable_list operands = node->get_saved_variables();
    const Tensor& weight = operands[1];
    const Gaps gaps(node->saved_data["lengths"].toIntVector(), weight.size(0));
    const Tensor gradient = gaps.insert(gradients[0]);
    const Tensor d_weight =
        matmul(gaps.windows(operands[0].to(gradient.dtype())).t(), gaps.inner(gradient), context);
    std::vector<Tensor> taps = weight.unbind();
    std::ranges::reverse(taps);
    return {gaps.remove(matmul(gaps.windows(gradient), at::cat(taps, 1).t(), context)),
            d_weight.view_as(weight), Tensor(), Tensor(), Tensor()};
  }
};

}  // namespace

Tensor convolve(const Tensor& input, const Tensor& weight, const Ragged& ragged,
                const ExecutionContext& context) {
  return Convolution::apply(input, weight, ragged, context, context.saved_type());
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
  return batch_norm_(convolve(input, weight_, ragged, pass.context), ragged, pass);
}

}  // namespace tacodca::ops
