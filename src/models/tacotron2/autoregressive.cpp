#include "models/tacotron2/autoregressive.h"

#include "attention/metrics.h"
#include "io/console.h"
#include "ops/device.h"
#include "ops/rows.h"

namespace tacodca::model {
namespace {

/// The fused steppers are for the CPU.
ops::ExecutionContext for_single_steps(ops::ExecutionContext context) {
  if (!context.device.is_cpu()) context.kernels = ops::Kernels::kReference;
  return context;
}

}  // namespace

PackedDecoder::PackedDecoder(const Decoder& decoder, int r, const ops::ExecutionContext& context)
    : PackedDecoder(decoder, for_single_steps(context), output_layer(decoder, r)) {
  if (context.fused() && !context.device.is_cpu()) gpu_ = gpu_decoder(decoder, r, context);
}

// The layers that touch the spectrogram stay FP32: they are small, and their rounding would be heard first.
PackedDecoder::PackedDecoder(const Decoder& decoder, const ops::ExecutionContext& stepwise,
                             const GpuDecoder::Layer& output)
    : bands_(decoder.bands_),
      prenet_dropout_(decoder.prenet_dropout_),
      prenet_{attention::LinearStepper(decoder.prenet_[0], decoder.prenet_bias_[0], stepwise.fp32()),
              attention::LinearStepper(decoder.prenet_[1], decoder.prenet_bias_[1], stepwise.fp32())},
      attention_rnn_(decoder.attention_rnn_.joined(), decoder.attention_rnn_.bias, stepwise,
                     decoder.attention_rnn_.kind),
      mechanism_(decoder.attention_),
      attend_(mechanism_->stepper(decoder.memory_dim_, stepwise)),
      output_(output.weight, output.bias, stepwise.fp32()) {
  if (decoder.to_residual_)
    to_residual_.emplace(decoder.to_residual_->weight, decoder.to_residual_->bias, stepwise);
  for (const LstmWeights& rnn : decoder.decoder_rnn_)
    decoder_rnn_.emplace_back(rnn.joined(), rnn.bias, stepwise, rnn.kind);
}

GpuDecoder::Layer PackedDecoder::output_layer(const Decoder& decoder, int r) {
  const auto [stop_weight, stop_bias] = decoder.folded_stop_layer();
  const std::int64_t outputs = r * decoder.bands_;
  return {kernels::LayerKind::kLinear, at::cat({decoder.projection_.narrow(0, 0, outputs), stop_weight}),
          at::cat({decoder.projection_bias_.narrow(0, 0, outputs), stop_bias})};
}

std::shared_ptr<GpuDecoder> PackedDecoder::gpu_decoder(const Decoder& decoder, int r,
                                                       const ops::ExecutionContext& context) {
  using enum kernels::LayerKind;
  const auto* mechanism = dynamic_cast<const attention::FusedMechanism*>(decoder.attention_.get());
  if (mechanism == nullptr) return nullptr;
  attention::KernelWeights attention = mechanism->kernel_weights(decoder.memory_dim_);
  const auto rnn = [&](const LstmWeights& weights) {
    const Tensor joined = weights.joined();
    return GpuDecoder::Layer{kRnn, context.int8_weights ? ops::rounded_to_int8(joined) : joined, weights.bias,
                             weights.kind};
  };
  std::vector<GpuDecoder::Layer> layers{{kPrenet, decoder.prenet_[0], decoder.prenet_bias_[0]},
                                        {kPrenet, decoder.prenet_[1], decoder.prenet_bias_[1]},
                                        rnn(decoder.attention_rnn_),
                                        {kAttention, attention.query}};
  if (decoder.to_residual_)
    layers.push_back({kLinear, decoder.to_residual_->weight, decoder.to_residual_->bias});
  std::ranges::transform(decoder.decoder_rnn_, std::back_inserter(layers), rnn);
  layers.push_back(output_layer(decoder, r));
  return std::make_shared<GpuDecoder>(std::move(layers), std::move(attention), context.cuda_graphs);
}

AutoregressiveDecoder::AutoregressiveDecoder(const PackedDecoder& decoder, AttentionWindow window,
                                             ops::Pass pass)
    : decoder_(decoder),
      window_(std::move(window)),
      pass_(std::move(pass)),
      progress_(window_.utterances().size()) {
  const std::int64_t rows = std::ssize(window_.utterances());
  state_ = {window_.memory().values.new_zeros({rows, decoder.bands_}), decoder.attention_rnn_.initial(rows),
            decoder.mechanism_->initial(window_.memory())};
  for (const attention::LstmStepper& rnn : decoder.decoder_rnn_) state_.hidden.push_back(rnn.initial(rows));
  in_chunks_ = decoder.gpu_ && decoder.gpu_->is_sound([&] { return chunks_match_single_steps(); });
}

bool AutoregressiveDecoder::chunks_match_single_steps() const {
  AutoregressiveDecoder single = *this, chunked = *this;
  chunked.in_chunks_ = true;
  if (at::allclose(chunked.advance().frames, single.advance().frames, 1e-2, 1e-2, /*equal_nan=*/true))
    return true;
  io::log("warning: on this GPU the fused decoder differs from the reference, which speaks instead\n");
  return false;
}

AutoregressiveDecoder::Step AutoregressiveDecoder::advance() {
  const auto [output, alignments] = in_chunks_ ? step_in_chunk() : step_alone();
  ++step_;
  const std::int64_t width = output.size(1) - 1;
  Step step{output.narrow(1, 0, width), output.select(1, width).sigmoid(), alignments};
  note_progress(step);
  return step;
}

std::pair<Tensor, Tensor> AutoregressiveDecoder::step_alone() {
  auto& [last_frame, query, attention, hidden] = state_;
  Tensor input = last_frame;
  for (std::size_t layer = 0; layer < decoder_.prenet_.size(); ++layer) {
    input = prenet_dropout(layer, decoder_.prenet_[layer](input).relu_());
  }
  query = decoder_.attention_rnn_(at::cat({input, attention.context}, 1), query);
  place_attention();
  attention = decoder_.attend_(query.hidden, attention, window_.memory());
  Tensor values = at::cat({query.hidden, attention.context}, 1);
  if (decoder_.to_residual_) values = (*decoder_.to_residual_)(values);
  for (std::size_t layer = 0; layer < hidden.size(); ++layer) {
    hidden[layer] = decoder_.decoder_rnn_[layer](values, hidden[layer]);
    const Tensor& result = hidden[layer].hidden;
    values = decoder_.to_residual_ ? values + result : at::cat({result, attention.context}, 1);
  }
  const Tensor output = decoder_.output_(values);
  last_frame = output.narrow(1, output.size(1) - 1 - decoder_.bands_, decoder_.bands_);
  return {output.cpu(), attention.alignment.cpu()};
}

std::pair<Tensor, Tensor> AutoregressiveDecoder::step_in_chunk() {
  if (!chunk_ || chunk_->is_spent() || chunk_is_outdated_) {
    if (chunk_) state_ = chunk_->state(state_);
    chunk_.reset();
    place_attention();
    const auto mask = [&](std::size_t layer) {
      const std::int64_t rows = DecodedChunk::kSteps * state_.last_frame.size(0);
      return prenet_dropout(layer, state_.last_frame.new_ones({rows, decoder_.gpu_->width_of(layer)}));
    };
    chunk_ = decoder_.gpu_->decode(state_, window_.memory(), {mask(0), mask(1)});
  }
  const Tensor results = chunk_->take_step();
  const std::int64_t outputs = results.size(1) - window_.memory().values.size(1);
  chunk_is_outdated_ = window_.would_move(results.slice(1, outputs));
  return {results.slice(1, 0, outputs), results.slice(1, outputs)};
}

// Without dropout a pause can be a fixed point, so a row that stalls gets it whatever the recipe says.
Tensor AutoregressiveDecoder::prenet_dropout(std::size_t layer, const Tensor& values) const {
  const ops::Dropout& dropout = decoder_.prenet_dropout_[layer];
  Tensor usual = dropout(values, pass_, *this);
  const auto stalled = map_rows(
      [&](std::int64_t utterance, std::int64_t) { return progress_[utterance].has_stalled() ? 1.0F : 0.0F; });
  if (!usual.is_same(values) || std::ranges::count(stalled, 1.0F) == 0) return usual;
  ops::Pass training = pass_;
  training.training = true;
  return at::where(ops::upload(stalled, values.device()).unsqueeze(1) > 0, dropout(values, training, *this),
                   values);
}

void AutoregressiveDecoder::move_on(std::int64_t row) {
  progress_[window_.utterances()[row]].moves_on = chunk_is_outdated_ = true;
}

void AutoregressiveDecoder::place_attention() {
  window_.follow(*decoder_.mechanism_, state_.attention);
  for (std::int64_t row = 0; row < std::ssize(window_.utterances()); ++row) {
    if (std::exchange(progress_[window_.utterances()[row]].moves_on, false))
      decoder_.mechanism_->move_on(state_.attention, row, window_.memory().lengths[row]);
  }
}

void AutoregressiveDecoder::note_progress(const Step& step) {
  const ops::Rows rows(step.alignments);
  for (std::int64_t row = 0; row < step.alignments.size(0); ++row) {
    const auto peak = attention::strongest_token(rows[row], static_cast<int>(step.alignments.size(1)));
    Progress& progress = progress_[window_.utterances()[row]];
    const bool had_stalled = progress.has_stalled();
    progress.frames_since += step.frames.size(1) / decoder_.bands_;
    if (peak && window_.first_token(row) + *peak > progress.furthest_token)
      progress = {window_.first_token(row) + *peak, 0};
    if (progress.has_stalled() != had_stalled) chunk_is_outdated_ = true;
  }
}

void AutoregressiveDecoder::keep(const std::vector<std::int64_t>& rows) {
  if (rows.size() == window_.utterances().size()) return;
  window_.keep(rows);
  state_ = state_.select_rows(ops::upload(rows, state_.last_frame.device()));
  if (chunk_) chunk_->keep(at::tensor(rows));
}

}  // namespace tacodca::model
