#include "models/tacotron/cbhg.h"

#include "models/bidirectional.h"
#include "ops/convolution.h"

namespace tacodca::model {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int kHighways = 4;
constexpr int kProjectionTaps = 3;
constexpr float kGateBias = -1;  // A highway layer starts by passing most of its input on.

/// The bank's output is the model's largest matrix, and autograd's own formula makes many passes over it.
struct MaxPool : torch::autograd::Function<MaxPool> {
  static Tensor forward(AutogradContext* node, const Tensor& values, const Tensor& last_rows) {
    const std::int64_t pairs = values.size(0) - 1;
    Tensor pooled = at::empty_like(values);
    Tensor inner = pooled.narrow(0, 0, pairs);
    at::maximum_out(inner, values.narrow(0, 0, pairs), values.narrow(0, 1, pairs));
    pooled.index_copy_(0, last_rows, values.index_select(0, last_rows));
    node->save_for_backward({values, pooled});
    return pooled;
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const variable_list saved = node->get_saved_variables();
    const std::int64_t pairs = saved[0].size(0) - 1;
    Tensor to_next = saved[1] - saved[0];  // Over zero where the next row won.
    at::threshold_backward_out(to_next, gradients[0], to_next, 0);
    Tensor d_values = gradients[0] - to_next;
    d_values.narrow(0, 1, pairs).add_(to_next.narrow(0, 0, pairs));
    return {d_values, Tensor()};
  }
};

std::vector<Tensor> make_bank(ops::Parameters& parameters, const std::string& name,
                              const Cbhg::Sizes& sizes) {
  std::vector<Tensor> bank;
  for (int taps = 1; taps <= sizes.bank; ++taps)
    bank.push_back(ops::convolution_weight(parameters, name + ".bank.weight" + std::to_string(taps), taps,
                                           sizes.inputs, sizes.channels));
  return bank;
}

}  // namespace

Tensor max_pool(const Tensor& values, const ops::Ragged& ragged) {
  std::vector<std::int64_t> last_rows(ragged.count());
  for (std::int64_t utterance = 0; utterance < ragged.count(); ++utterance)
    last_rows[utterance] = ragged.row(utterance, ragged.length(utterance) - 1);
  return MaxPool::apply(values, ops::upload(last_rows, values.device()));
}

Cbhg::Cbhg(ops::Parameters& parameters, const std::string& name, const Sizes& s, double dropout)
    : bank_(make_bank(parameters, name, s)),
      bank_norm_(parameters, name + ".bank", s.bank * s.channels, ops::Activation::kRelu, 0),
      first_projection_(ops::convolution_weight(parameters, name + ".convolution0.weight", kProjectionTaps,
                                                s.bank * s.channels, s.projection)),
      first_norm_(parameters, name + ".convolution0", s.projection, ops::Activation::kRelu, dropout),
      second_projection_(ops::convolution_weight(parameters, name + ".convolution1.weight", kProjectionTaps,
                                                 s.projection, s.inputs)),
      second_norm_(parameters, name + ".convolution1", s.inputs, ops::Activation::kNone, 0) {
  if (s.inputs != s.channels) to_channels_.emplace(parameters, name + ".to_channels", s.inputs, s.channels);
  for (int layer = 0; layer < kHighways; ++layer) {
    highways_.emplace_back(parameters, name + ".highway" + std::to_string(layer), s.channels, 2 * s.channels);
    highways_.back().bias.detach().narrow(0, s.channels, s.channels).fill_(kGateBias);
  }
  gru_ = make_bidirectional(parameters, name, s.channels, s.channels, kernels::CellKind::kGru);
}

Tensor Cbhg::operator()(const Tensor& input, const ops::Ragged& ragged, const ops::Pass& pass) const {
  const auto convolve = [&](const Tensor& values, const Tensor& weight) {
    const bool odd = weight.size(0) % 2 == 1;
    return ops::convolve(values, odd ? weight : at::constant_pad_nd(weight, {0, 0, 0, 0, 0, 1}), ragged,
                         pass.context);
  };
  std::vector<Tensor> stacked;
  stacked.reserve(bank_.size());
  for (const Tensor& weight : bank_) stacked.push_back(convolve(input, weight));
  Tensor values = max_pool(bank_norm_(at::cat(stacked, 1), ragged, pass), ragged);
  values = first_norm_(convolve(values, first_projection_), ragged, pass);
  values = input + second_norm_(convolve(values, second_projection_), ragged, pass);

  if (to_channels_) values = (*to_channels_)(values, pass.context);
  for (const ops::LinearLayer& highway : highways_) {
    const std::vector<Tensor> parts = highway(values, pass.context).chunk(2, 1);
    values = at::lerp(values, parts[0].relu(), parts[1].sigmoid());
  }
  return gru_(values, ragged, pass);
}

}  // namespace tacodca::model
