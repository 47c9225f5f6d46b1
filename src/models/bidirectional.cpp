#include "models/bidirectional.h"

#include "models/tacotron2/lstm_weights.h"

namespace tacodca::model {
namespace {

Tensor read(const LstmWeights& lstm, const Tensor& values, const ops::Ragged& text, bool backwards,
            const ops::Pass& pass) {
  const ops::StepLayout layout(text.lengths());
  const auto turned = [&](std::int64_t utterance, std::int64_t position) {
    return backwards ? text.length(utterance) - 1 - position : position;
  };
  const Tensor inputs = ops::gather_rows(values, layout, [&](std::int64_t utterance, std::int64_t step) {
    return text.row(utterance, turned(utterance, step));
  });
  const Tensor hidden =
      attention::lstm_scan(lstm.feed(inputs, pass.context), lstm.recurrent_gates(), layout, pass.context);
  return ops::gather_rows(hidden, text, [&](std::int64_t utterance, std::int64_t position) {
    return layout.row(utterance, turned(utterance, position));
  });
}

}  // namespace

SequenceLayer make_bidirectional(ops::Parameters& parameters, const std::string& name, int inputs, int width,
                                 kernels::CellKind cell) {
  const LstmWeights forward(parameters, name + ".forward", inputs, 0, width, cell);
  const LstmWeights backward(parameters, name + ".backward", inputs, 0, width, cell);
  return [=](const Tensor& values, const ops::Ragged& ragged, const ops::Pass& pass) {
    return at::cat({read(forward, values, ragged, false, pass), read(backward, values, ragged, true, pass)},
                   1);
  };
}

}  // namespace tacodca::model
