#include "onnx/parts.h"

namespace tacodca::onnx {
namespace {

/// Both directions' weights as ONNX's LSTM takes them, with the gates ordered input, output, forget,
/// candidate.
Tensor both_directions(Weights& weights, const std::string& part) {
  const std::vector<Tensor> gates =
      at::stack({weights["encoder.forward." + part], weights["encoder.backward." + part]}).chunk(4, 1);
  return at::cat({gates[0], gates[3], gates[1], gates[2]}, 1);
}

}  // namespace

Value encode(const Value& symbols, const Value& speaker, const config::ModelSettings& settings,
             Weights& weights) {
  Graph& graph = *symbols.graph;
  std::optional<Value> timbre;
  if (weights.has("speaker.embedding"))
    timbre = op("Gather", {constant(graph, weights["speaker.embedding"]), speaker});
  if (settings.recording_condition) weights["speaker.recording"];  // A studio's condition adds nothing.
  const auto with_speaker = [&](const Value& rows) { return timbre ? rows + *timbre : rows; };

  Value values = with_speaker(op("Gather", {constant(graph, weights["encoder.embedding"]), symbols}));
  values = reshape(op("Transpose", {values}), {1, settings.encoder_dim, -1});
  for (int layer = 0; layer < settings.encoder_layers; ++layer)
    values = op("Relu", {convolution(values, weights, "encoder.convolution" + std::to_string(layer))});

  const Tensor bias = both_directions(weights, "bias");
  values = op("LSTM",
              {op("Transpose", {values}, {{"perm", Ints{2, 0, 1}}}),
               constant(graph, both_directions(weights, "input")),
               constant(graph, both_directions(weights, "recurrent")),
               constant(graph, at::cat({bias, at::zeros_like(bias)}, 1))},
              {{"direction", "bidirectional"}, {"hidden_size", settings.encoder_dim / 2}});
  return with_speaker(reshape(values, {-1, settings.encoder_dim}));
}

}  // namespace tacodca::onnx
