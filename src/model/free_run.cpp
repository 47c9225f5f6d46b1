#include "model/free_run.h"

#include <numeric>

namespace tacodca::model {

FreeRun::FreeRun(const Decoder& decoder, const Tensor& encoded, const Ragged& text, int r, Pass pass)
    : decoder_(decoder),
      pass_(std::move(pass)),
      prenet_{attention::LinearStepper(decoder.prenet_[0], {}, pass_.path),
              attention::LinearStepper(decoder.prenet_[1], {}, pass_.path)},
      attention_lstm_(decoder.attention_lstm_.joined(), decoder.attention_lstm_.bias, pass_.path),
      dca_(decoder.dca_, encoded.size(1), pass_.path),
      decoder_lstm_(decoder.decoder_lstm_.joined(), decoder.decoder_lstm_.bias, pass_.path),
      output_(output_layer(decoder, r, pass_.path)),
      running_(text.count()),
      last_frame_(at::zeros({text.count(), decoder.bands_})),
      query_(attention_lstm_.initial(text.count())),
      hidden_(decoder_lstm_.initial(text.count())) {
  std::iota(running_.begin(), running_.end(), 0);
  memory_ = make_memory(encoded, text, running_);
  attention_ = attention::initial_dca_state(memory_);
}

attention::LinearStepper FreeRun::output_layer(const Decoder& decoder, int r, attention::Path path) {
  const auto [stop_weight, stop_bias] = decoder.folded_stop_layer();
  const std::int64_t outputs = r * decoder.bands_;
  return {at::cat({decoder.projection_.narrow(0, 0, outputs), stop_weight}),
          at::cat({decoder.projection_bias_.narrow(0, 0, outputs), stop_bias}), path};
}

FreeRun::Step FreeRun::advance() {
  Tensor input = last_frame_;
  for (std::size_t layer = 0; layer < prenet_.size(); ++layer) {
    input = decoder_.prenet_dropout_[layer](prenet_[layer](input).relu_(), pass_, *this);
  }
  query_ = attention_lstm_(at::cat({input, attention_.context}, 1), query_);
  attention_ = dca_(query_.hidden, attention_, memory_);
  hidden_ = decoder_lstm_(at::cat({query_.hidden, attention_.context}, 1), hidden_);
  const Tensor output = output_(at::cat({hidden_.hidden, attention_.context}, 1));

  const std::int64_t width = output.size(1) - 1;
  last_frame_ = output.narrow(1, width - decoder_.bands_, decoder_.bands_);
  ++step_;
  return {output.narrow(1, 0, width), output.select(1, width).sigmoid(), attention_.alignment};
}

void FreeRun::keep(const std::vector<std::int64_t>& rows) {
  if (rows.size() == running_.size()) return;
  for (std::vector<std::int64_t>* values : {&running_, &memory_.lengths}) {
    for (std::size_t index = 0; index < rows.size(); ++index) (*values)[index] = (*values)[rows[index]];
    values->resize(rows.size());
  }
  const Tensor index = at::tensor(rows, at::kLong);
  for (Tensor* state : {&memory_.values, &last_frame_, &query_.hidden, &query_.cell, &attention_.log_alignment,
                        &attention_.alignment, &attention_.context, &hidden_.hidden, &hidden_.cell}) {
    *state = state->index_select(0, index);
  }
}

}  // namespace tacodca::model
