#include "onnx/parts.h"

namespace tacodca::onnx {

Value postnet(const Value& frames, const config::ModelSettings& settings, Weights& weights) {
  const Tensor mean = weights["mel.mean"];
  Value corrected = frames;
  if (settings.postnet_layers > 0) {
    Value values = reshape(op("Transpose", {frames}), {1, mean.size(0), -1});
    for (int layer = 0; layer < settings.postnet_layers; ++layer) {
      if (layer > 0) values = op("Tanh", {values});
      values = convolution(values, weights, "postnet.convolution" + std::to_string(layer));
    }
    corrected = frames + op("Transpose", {reshape(values, {mean.size(0), -1})});
  }
  return corrected * constant(*frames.graph, weights["mel.deviation"]) + constant(*frames.graph, mean);
}

}  // namespace tacodca::onnx
