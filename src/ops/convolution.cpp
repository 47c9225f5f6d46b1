#include "ops/convolution.h"

namespace tacodca::model {
namespace {

using attention::ProductChoice;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// With zero rows around each utterance, a convolution is one product whose left rows overlap.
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
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                        const Ragged& ragged, ProductChoice product) {
    const attention::NoAutocast no_autocast;
    const Gaps gaps(ragged.lengths(), weight.size(0));
    const Tensor gapped = gaps.insert(input);
    context->save_for_backward({gapped, weight});
    context->saved_data["lengths"] = ragged.lengths();
    product.save(context);
    return gaps.remove(product(gaps.windows(gapped), weight.flatten(0, 1)));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const attention::NoAutocast no_autocast;
    const ProductChoice product = ProductChoice::saved(context);
    const variable_list saved = context->get_saved_variables();
    const Tensor& weight = saved[1];
    const Gaps gaps(context->saved_data["lengths"].toIntVector(), weight.size(0));
    const Tensor gradient = gaps.insert(gradients[0]);
    std::vector<Tensor> taps = weight.unbind();
    std::ranges::reverse(taps);
    return {gaps.remove(product(gaps.windows(gradient), at::cat(taps, 1).t())),
            product(gaps.windows(saved[0]).t(), gaps.inner(gradient)).view_as(weight), Tensor(), Tensor()};
  }
};

}  // namespace

Tensor convolve(const Tensor& input, const Tensor& weight, const Ragged& ragged, attention::Path path) {
  return Convolution::apply(input, weight, ragged,
                            ProductChoice{attention::ProductFormat::current(input.device()), path});
}

ConvolutionBlock::ConvolutionBlock(Parameters& parameters, const std::string& name, int in, int out,
                                   Activation activation, double dropout)
    : weight_(parameters.uniform(name + ".weight", {kTaps, in, out}, std::sqrt(6.0 / (kTaps * (in + out))))),
      normalization_(parameters, name, out, activation, dropout) {}

Tensor ConvolutionBlock::operator()(const Tensor& input, const Ragged& ragged, const Pass& pass) const {
  return normalization_(convolve(input, weight_, ragged, pass.path), ragged, pass);
}

}  // namespace tacodca::model
