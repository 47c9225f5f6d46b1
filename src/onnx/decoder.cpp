#include "onnx/parts.h"
#include "onnx/progress.h"
#include "onnx/windowed_dca.h"
#include "ops/dropout.h"
#include "ops/step_layout.h"

namespace tacodca::onnx {
namespace {

/// The steps for which dropout masks are stored. A longer text begins them again.
constexpr std::int64_t kMaskSteps = 8192;
constexpr std::uint64_t kDefaultSeed = 1;

/// The mask that the program draws with its default seed, so that both speak a sentence alike, and every
/// time. Eight are packed in a byte.  Returns [1, width].
Value dropout_mask(const std::string& site, double rate, std::int64_t width, const Value& step) {
  const ops::Pass pass{.training = true, .dropout_seeds = {io::derive_key(kDefaultSeed, 0)}};
  const Tensor masks = ops::Dropout(site, rate).mask(pass, ops::StepLayout({kMaskSteps}), width);
  const std::int64_t bytes = (width + 7) / 8;
  const Tensor bit_values = at::pow(2, at::arange(8));
  const Tensor packed =
      (at::constant_pad_nd(masks.gt(0), {0, 8 * bytes - width}).view({-1, 8}) * bit_values).sum(1);
  const Ints table(packed.const_data_ptr<std::int64_t>(),
                   packed.const_data_ptr<std::int64_t>() + packed.numel());
  const Tensor unpacked = at::arange(256).unsqueeze(1).bitwise_and(bit_values).gt(0) * masks.max();
  const Value mask =
      op("Gather", {constant(*step.graph, unpacked), step.graph->look_up(table, step % kMaskSteps, bytes)});
  return slice(reshape(mask, {1, -1}), 0, width, 1);
}

Value prenet(Value values, const Value& step, const Value& drops, const config::ModelSettings& settings,
             Weights& weights) {
  for (const std::string layer : {"0", "1"}) {
    const Tensor bias = settings.prenet_bias ? weights["prenet.bias" + layer] : Tensor();
    values = op("Relu", {linear(values, weights["prenet.layer" + layer], bias)});
    if (settings.prenet_dropout == 0) continue;
    const Value mask = dropout_mask("prenet" + layer, settings.prenet_dropout, settings.prenet_dim, step);
    values = where(drops, values * mask, values);
  }
  return values;
}

Value& carry_zeros(Loop& loop, Graph& graph, std::int64_t width) {
  return loop.carry(constant(graph, at::zeros({1, width})));
}

class LstmCell {
 public:
  LstmCell(Loop& loop, Graph& graph, Weights& weights, const std::string& name)
      : weight_(at::cat({weights[name + ".input"], weights[name + ".recurrent"]}, 1)),
        bias_(weights[name + ".bias"]),
        hidden_(carry_zeros(loop, graph, bias_.size(0) / 4)),
        cell_(carry_zeros(loop, graph, bias_.size(0) / 4)) {}

  /// The two inputs stand side by side.  Returns the hidden state.
  Value operator()(const Value& input, const Value& context) {
    const std::vector<Value> gates =
        split(linear(concat({input, context, hidden_}, 1), weight_, bias_), Ints(4, bias_.size(0) / 4));
    cell_ = op("Sigmoid", {gates[1]}) * cell_ + op("Sigmoid", {gates[0]}) * op("Tanh", {gates[2]});
    hidden_ = op("Sigmoid", {gates[3]}) * op("Tanh", {cell_});
    return hidden_;
  }

 private:
  Tensor weight_;
  Tensor bias_;
  Value& hidden_;
  Value& cell_;
};

}  // namespace

Decoded decode(const Value& memory, const Sentence& sentence, const Value& speaker, const Value& is_noisy,
               const model::Voice& voice, Weights& weights, bool with_attention) {
  Graph& graph = *memory.graph;
  const config::ModelSettings& settings = voice.recipe.model;
  const std::int64_t bands = voice.model.architecture().frame_width();
  Loop loop(graph);
  Value& last_frame = carry_zeros(loop, graph, bands);
  Value& context = carry_zeros(loop, graph, settings.encoder_dim);
  LstmCell attention_rnn(loop, graph, weights, "attention_lstm");
  LstmCell decoder_rnn(loop, graph, weights, "decoder_lstm");
  WindowedDca dca(loop, memory, settings, weights);
  Progress progress(loop, sentence, speaker, voice);

  const Value step = loop.begin(progress.step_limit());
  const Value drops =
      settings.prenet_dropout_in_synthesis ? is_noisy || progress.has_stalled() : progress.has_stalled();
  const Value query = attention_rnn(prenet(last_frame, step, drops, settings, weights), context);
  context = dca.step(query);
  const Value hidden = decoder_rnn(query, context);
  // The projection has room for the largest r that was trained, and the stop layer reads all of it.
  const Value projected =
      linear(concat({hidden, context}, 1), weights["projection.weight"], weights["projection.bias"]);
  const Value stop_logit =
      linear(concat({hidden, projected}, 1), weights["stop.weight"], weights["stop.bias"]);
  const Value frames = slice(projected, 0, voice.r * bands, 1);
  last_frame = slice(frames, -bands, kEnd, 1);

  std::vector<Value> results{frames};
  if (with_attention) results.push_back(dca.alignment());
  const auto [moves_on, goes_on] = progress.after_step(dca.peak(), stop_logit, frames);
  dca.follow(moves_on);
  results = loop.end(goes_on, results);
  return {reshape(results[0], {-1, bands}), with_attention ? results[1] : Value()};
}

}  // namespace tacodca::onnx
