#include "onnx/windowed_dca.h"

#include "backend/kernels/dca_step.h"
#include "tacodca/attention.h"

namespace tacodca::onnx {
namespace {

constexpr std::int64_t kWindowTokens = 256;

Value no_mass(Graph& graph, std::int64_t count) {
  return constant(graph, at::full({count}, kernels::kNoMass));
}

/// Smaller weights change no sum, and as denormal numbers they would slow every product.
Value weights_of(const Value& log_alignment) { return op("Exp", {op("Max", {log_alignment, -60})}); }

}  // namespace

WindowedDca::WindowedDca(Loop& loop, const Value& memory, const config::ModelSettings& settings,
                         Weights& weights)
    : settings_(settings),
      weights_(weights),
      memory_(memory),
      tokens_(size(memory)),
      width_(op("Min", {tokens_, kWindowTokens})),
      prior_sources_(reshape(range(memory.graph->constant({settings.prior_length})), {-1, 1}) +
                     range(width_)),
      first_token_(loop.carry(memory.graph->constant({0}))),
      log_alignment_(loop.carry(where(range(width_) > 0, kernels::kNoMass, 0))) {}

Value WindowedDca::step(const Value& query) {
  Graph& graph = *query.graph;
  const config::ModelSettings& s = settings_;
  const auto weight = [&](const char* part) { return weights_[std::string("attention.") + part]; };

  const Value key = op("Tanh", {linear(query, weight("query"), weight("query_bias"))});
  const Value filters = concat({constant(graph, weight("static_filters").unsqueeze(1)),
                                reshape(linear(key, weight("filter")), {-1, 1, s.filter_length})});
  const Value features = op("Conv", {reshape(weights_of(log_alignment_), {1, 1, -1}), filters},
                            {{"pads", Ints(2, s.filter_length / 2)}});
  const Value mixed = op(
      "Gemm", {constant(graph, weight("mix")), reshape(features, {s.static_filters + s.dynamic_filters, -1}),
               constant(graph, weight("mix_bias").unsqueeze(1))});
  const Value energies = op("MatMul", {constant(graph, weight("energy").unsqueeze(0)), op("Tanh", {mixed})});

  const attention::Prior prior =
      attention::beta_binomial_prior(s.prior_length, s.prior_alpha, s.prior_beta, s.prior_floor);
  const Value sources =
      op("Gather", {concat({no_mass(graph, s.prior_length - 1), log_alignment_}), prior_sources_}) +
      constant(graph, at::tensor(prior.log_taps).flip(0).unsqueeze(1));
  const Value logits = op("Max", {op("ReduceLogSumExp", {sources}, {{"axes", Ints{0}}}), prior.log_floor});

  log_alignment_ = op("LogSoftmax", {reshape(energies + logits, {-1})});
  log_alignment_ = where(log_alignment_ < kernels::kFaintestLogWeight, kernels::kNoMass, log_alignment_);
  alignment_ = weights_of(log_alignment_);
  peak_ = op("ArgMax", {alignment_});
  return op("MatMul", {reshape(alignment_, {1, -1}), slice(memory_, first_token_, first_token_ + width_)});
}

Value WindowedDca::alignment() const {
  return op("Pad", {alignment_, concat({first_token_, tokens_ - width_ - first_token_})});
}

void WindowedDca::follow(const Value& moves_on) {
  // A window that is narrower than its limit holds the whole text, so nothing lies ahead of it.
  const Value ahead = tokens_ - width_ - first_token_;
  const Value shift = where(peak_ > kWindowTokens / 2, op("Min", {ahead, peak_ - kWindowTokens * 3 / 8}), 0);
  first_token_ = first_token_ + shift;

  const Value padded =
      concat({no_mass(*shift.graph, 1), log_alignment_, no_mass(*shift.graph, kWindowTokens)});
  const Value first = shift + cast(!moves_on, Type::kInt64);
  const Value last = first + width_ - 1;
  // The last token keeps the weight that has nowhere to move on to.
  log_alignment_ =
      concat({slice(padded, first, last), op("ReduceLogSumExp", {slice(padded, last, shift + width_ + 1)})});
}

}  // namespace tacodca::onnx
