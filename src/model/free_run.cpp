#include "model/free_run.h"

namespace tacodca::model {
namespace {

/// The layers that touch the spectrogram are small, and their rounding would be heard first.
attention::ProductChoice exact(attention::ProductChoice product) { return {{}, product.path}; }

}  // namespace

PackedDecoder::PackedDecoder(const Decoder& decoder, int r, attention::ProductChoice product)
    : bands_(decoder.bands_),
      prenet_dropout_(decoder.prenet_dropout_),
      prenet_{attention::LinearStepper(decoder.prenet_[0], {}, exact(product)),
              attention::LinearStepper(decoder.prenet_[1], {}, exact(product))},
      attention_lstm_(decoder.attention_lstm_.joined(), decoder.attention_lstm_.bias, product),
      dca_(decoder.dca_, decoder.projection_.size(1) - decoder.decoder_lstm_.width(), product.path),
      decoder_lstm_(decoder.decoder_lstm_.joined(), decoder.decoder_lstm_.bias, product),
      output_(output_layer(decoder, r, exact(product))) {}

attention::LinearStepper PackedDecoder::output_layer(const Decoder& decoder, int r,
                                                     attention::ProductChoice product) {
  const auto [stop_weight, stop_bias] = decoder.folded_stop_layer();
  const std::int64_t outputs = r * decoder.bands_;
  return {at::cat({decoder.projection_.narrow(0, 0, outputs), stop_weight}),
          at::cat({decoder.projection_bias_.narrow(0, 0, outputs), stop_bias}), product};
}

FreeRun::FreeRun(const PackedDecoder& decoder, Band band, Pass pass)
    : decoder_(decoder),
      band_(std::move(band)),
      pass_(std::move(pass)),
      last_frame_(at::zeros({std::ssize(band_.utterances()), decoder.bands_})),
      query_(decoder.attention_lstm_.initial(last_frame_.size(0))),
      attention_(attention::initial_dca_state(band_.memory())),
      hidden_(decoder.decoder_lstm_.initial(last_frame_.size(0))) {}

FreeRun::Step FreeRun::advance() {
  band_.follow(attention_);
  Tensor input = last_frame_;
  for (std::size_t layer = 0; layer < decoder_.prenet_.size(); ++layer) {
    input = decoder_.prenet_dropout_[layer](decoder_.prenet_[layer](input).relu_(), pass_, *this);
  }
  query_ = decoder_.attention_lstm_(at::cat({input, attention_.context}, 1), query_);
  attention_ = decoder_.dca_(query_.hidden, attention_, band_.memory());
  hidden_ = decoder_.decoder_lstm_(at::cat({query_.hidden, attention_.context}, 1), hidden_);
  const Tensor output = decoder_.output_(at::cat({hidden_.hidden, attention_.context}, 1));

  const std::int64_t width = output.size(1) - 1;
  last_frame_ = output.narrow(1, width - decoder_.bands_, decoder_.bands_);
  ++step_;
  return {output.narrow(1, 0, width), output.select(1, width).sigmoid(), attention_.alignment};
}

void FreeRun::keep(const std::vector<std::int64_t>& rows) {
  if (rows.size() == band_.utterances().size()) return;
  band_.keep(rows);
  const Tensor index = at::tensor(rows, at::kLong);
  for (Tensor* state : {&last_frame_, &query_.hidden, &query_.cell, &attention_.log_alignment,
                        &attention_.alignment, &attention_.context, &hidden_.hidden, &hidden_.cell}) {
    *state = state->index_select(0, index);
  }
}

}  // namespace tacodca::model
