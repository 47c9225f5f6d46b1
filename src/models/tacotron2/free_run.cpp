#include "models/tacotron2/free_run.h"

namespace tacodca::model {
namespace {

/// The layers that touch the spectrogram are small, and their rounding would be heard first.
attention::ProductChoice exact(attention::ProductChoice product) { return {{}, product.path}; }

}  // namespace

PackedDecoder::PackedDecoder(const Decoder& decoder, int r, attention::ProductChoice product)
    : bands_(decoder.bands_),
      prenet_dropout_(decoder.prenet_dropout_),
      prenet_{attention::LinearStepper(decoder.prenet_[0], decoder.prenet_bias_[0], exact(product)),
              attention::LinearStepper(decoder.prenet_[1], decoder.prenet_bias_[1], exact(product))},
      attention_lstm_(decoder.attention_lstm_.joined(), decoder.attention_lstm_.bias, product),
      decoder_lstm_(decoder.decoder_lstm_.joined(), decoder.decoder_lstm_.bias, product),
      output_(output_layer(decoder, r, exact(product))) {
  if (const auto* dca = std::get_if<attention::DcaWeights>(&decoder.attention_)) {
    dca_.emplace(*dca, decoder.projection_.size(1) - decoder.decoder_lstm_.width(), product.path);
  } else {
    location_ = std::get<attention::LocationWeights>(decoder.attention_);
  }
}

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
      last_frame_(band_.memory().values.new_zeros({std::ssize(band_.utterances()), decoder.bands_})),
      query_(decoder.attention_lstm_.initial(last_frame_.size(0))),
      attention_(attention::initial_dca_state(band_.memory())),
      hidden_(decoder.decoder_lstm_.initial(last_frame_.size(0))) {
  if (decoder.location_) attention_ = attention::initial_location_state(band_.memory(), *decoder.location_);
}

Tensor FreeRun::context() const {
  return std::visit([](const auto& state) { return state.context; }, attention_);
}

Tensor FreeRun::attend(const Tensor& query) {
  if (auto* state = std::get_if<attention::DcaState>(&attention_)) {
    band_.follow(*state);
    *state = decoder_.dca_.value()(query, *state, band_.memory());
    return state->alignment;
  }
  auto& state = std::get<attention::LocationState>(attention_);
  state = attention::location_step(query, state, band_.memory(), decoder_.location_.value());
  return state.alignment;
}

FreeRun::Step FreeRun::advance() {
  Tensor input = last_frame_;
  for (std::size_t layer = 0; layer < decoder_.prenet_.size(); ++layer) {
    input = decoder_.prenet_dropout_[layer](decoder_.prenet_[layer](input).relu_(), pass_, *this);
  }
  query_ = decoder_.attention_lstm_(at::cat({input, context()}, 1), query_);
  const Tensor alignments = attend(query_.hidden);
  hidden_ = decoder_.decoder_lstm_(at::cat({query_.hidden, context()}, 1), hidden_);
  const Tensor output = decoder_.output_(at::cat({hidden_.hidden, context()}, 1));

  const std::int64_t width = output.size(1) - 1;
  last_frame_ = output.narrow(1, width - decoder_.bands_, decoder_.bands_);
  ++step_;
  const Tensor on_host = output.cpu();
  return {on_host.narrow(1, 0, width), on_host.select(1, width).sigmoid(), alignments.cpu()};
}

void FreeRun::keep(const std::vector<std::int64_t>& rows) {
  if (rows.size() == band_.utterances().size()) return;
  band_.keep(rows);
  std::vector<Tensor*> states{&last_frame_, &query_.hidden, &query_.cell, &hidden_.hidden, &hidden_.cell};
  if (auto* dca = std::get_if<attention::DcaState>(&attention_))
    states.insert(states.end(), {&dca->log_alignment, &dca->alignment, &dca->context});
  if (auto* location = std::get_if<attention::LocationState>(&attention_))
    states.insert(states.end(),
                  {&location->keys, &location->total, &location->alignment, &location->context});
  const Tensor index = at::tensor(rows, at::kLong).to(last_frame_.device());
  for (Tensor* state : states) *state = state->index_select(0, index);
}

}  // namespace tacodca::model
