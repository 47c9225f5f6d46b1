#include "models/tacotron2/free_run.h"

#include "ops/rows.h"

namespace tacodca::model {

// The layers that touch the spectrogram stay FP32: they are small, and their rounding would be heard first.
PackedDecoder::PackedDecoder(const Decoder& decoder, int r, const ops::ExecutionContext& context)
    : bands_(decoder.bands_),
      prenet_dropout_(decoder.prenet_dropout_),
      prenet_{attention::LinearStepper(decoder.prenet_[0], decoder.prenet_bias_[0], context.fp32()),
              attention::LinearStepper(decoder.prenet_[1], decoder.prenet_bias_[1], context.fp32())},
      attention_rnn_(decoder.attention_rnn_.joined(), decoder.attention_rnn_.bias, context,
                     decoder.attention_rnn_.kind),
      mechanism_(decoder.attention_),
      attend_(mechanism_->stepper(decoder.memory_dim_, context)),
      output_(output_layer(decoder, r, context.fp32())) {
  if (decoder.to_residual_)
    to_residual_.emplace(decoder.to_residual_->weight, decoder.to_residual_->bias, context);
  for (const LstmWeights& rnn : decoder.decoder_rnn_)
    decoder_rnn_.emplace_back(rnn.joined(), rnn.bias, context, rnn.kind);
}

attention::LinearStepper PackedDecoder::output_layer(const Decoder& decoder, int r,
                                                     const ops::ExecutionContext& context) {
  const auto [stop_weight, stop_bias] = decoder.folded_stop_layer();
  const std::int64_t outputs = r * decoder.bands_;
  return {at::cat({decoder.projection_.narrow(0, 0, outputs), stop_weight}),
          at::cat({decoder.projection_bias_.narrow(0, 0, outputs), stop_bias}), context};
}

FreeRun::FreeRun(const PackedDecoder& decoder, AttentionWindow window, ops::Pass pass)
    : decoder_(decoder),
      window_(std::move(window)),
      pass_(std::move(pass)),
      last_frame_(window_.memory().values.new_zeros({std::ssize(window_.utterances()), decoder.bands_})),
      query_(decoder.attention_rnn_.initial(last_frame_.size(0))),
      attention_(decoder.mechanism_->initial(window_.memory())),
      progress_(window_.utterances().size()) {
  for (const attention::LstmStepper& rnn : decoder.decoder_rnn_)
    hidden_.push_back(rnn.initial(last_frame_.size(0)));
}

FreeRun::Step FreeRun::advance() {
  Tensor input = last_frame_;
  for (std::size_t layer = 0; layer < decoder_.prenet_.size(); ++layer) {
    input = prenet_dropout(layer, decoder_.prenet_[layer](input).relu_());
  }
  query_ = decoder_.attention_rnn_(at::cat({input, attention_.context}, 1), query_);
  window_.follow(*decoder_.mechanism_, attention_);
  attention_ = decoder_.attend_(query_.hidden, attention_, window_.memory());
  Tensor values = at::cat({query_.hidden, attention_.context}, 1);
  if (decoder_.to_residual_) values = (*decoder_.to_residual_)(values);
  for (std::size_t layer = 0; layer < hidden_.size(); ++layer) {
    hidden_[layer] = decoder_.decoder_rnn_[layer](values, hidden_[layer]);
    const Tensor& hidden = hidden_[layer].hidden;
    values = decoder_.to_residual_ ? values + hidden : at::cat({hidden, attention_.context}, 1);
  }
  const Tensor output = decoder_.output_(values);

  const std::int64_t width = output.size(1) - 1;
  last_frame_ = output.narrow(1, width - decoder_.bands_, decoder_.bands_);
  ++step_;
  const Tensor on_host = output.cpu();
  Step step{on_host.narrow(1, 0, width), on_host.select(1, width).sigmoid(), attention_.alignment.cpu()};
  note_progress(step);
  return step;
}

// Without dropout a pause can be a fixed point, so a row that stalls gets it whatever the recipe says.
Tensor FreeRun::prenet_dropout(std::size_t layer, const Tensor& values) const {
  constexpr std::int64_t kStalledFrames = 48;
  const ops::Dropout& dropout = decoder_.prenet_dropout_[layer];
  Tensor usual = dropout(values, pass_, *this);
  const auto stalled = map_rows([&](std::int64_t utterance, std::int64_t) {
    return progress_[utterance].frames_since >= kStalledFrames ? 1.0F : 0.0F;
  });
  if (!usual.is_same(values) || std::ranges::count(stalled, 1.0F) == 0) return usual;
  ops::Pass training = pass_;
  training.training = true;
  return at::where(ops::upload(stalled, values.device()).unsqueeze(1) > 0, dropout(values, training, *this),
                   values);
}

void FreeRun::note_progress(const Step& step) {
  const ops::Rows rows(step.alignments);
  for (std::int64_t row = 0; row < step.alignments.size(0); ++row) {
    const std::int64_t token = window_.first_token(row) +
                               (std::max_element(rows[row], rows[row] + step.alignments.size(1)) - rows[row]);
    Progress& progress = progress_[window_.utterances()[row]];
    progress.frames_since += step.frames.size(1) / decoder_.bands_;
    if (token > progress.furthest_token) progress = {token, 0};
  }
}

void FreeRun::keep(const std::vector<std::int64_t>& rows) {
  if (rows.size() == window_.utterances().size()) return;
  window_.keep(rows);
  const Tensor index = at::tensor(rows, at::kLong).to(last_frame_.device());
  attention_ = attention_.select_rows(index);
  last_frame_ = last_frame_.index_select(0, index);
  const auto select = [&](attention::LstmState& state) {
    state = {state.hidden.index_select(0, index), state.cell.index_select(0, index)};
  };
  select(query_);
  std::ranges::for_each(hidden_, select);
}

}  // namespace tacodca::model
