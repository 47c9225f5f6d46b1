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

/// at::cat_out along the columns, without its cost on the CPU. Returns `joined`.
const Tensor& join(const Tensor& left, const Tensor& right, Tensor& joined) {
  if (!joined.is_cpu()) return at::cat_out(joined, {left, right}, 1);
  const ops::Rows first(left), second(right), to(joined);
  for (std::int64_t row = 0; row < joined.size(0); ++row)
    std::copy_n(second[row], right.size(1), std::copy_n(first[row], left.size(1), to[row]));
  return joined;
}

}  // namespace

PackedDecoder::PackedDecoder(const Decoder& decoder, int r, const ops::ExecutionContext& context)
    : PackedDecoder(decoder, for_single_steps(context), output_layer(decoder, r)) {
  if (context.fused() && !context.device.is_cpu()) gpu_ = gpu_decoder(decoder, r, context);
}

// The layers that touch the spectrogram stay precise: they are small, and their rounding would be heard
// first.
PackedDecoder::PackedDecoder(const Decoder& decoder, const ops::ExecutionContext& stepwise,
                             const GpuDecoder::Layer& output)
    : bands_(decoder.bands_),
      prenet_dropout_(decoder.prenet_dropout_),
      prenet_{attention::LinearStepper(decoder.prenet_[0], decoder.prenet_bias_[0], stepwise.precise()),
              attention::LinearStepper(decoder.prenet_[1], decoder.prenet_bias_[1], stepwise.precise())},
      attention_rnn_(decoder.attention_rnn_.joined(), decoder.attention_rnn_.bias, stepwise,
                     decoder.attention_rnn_.kind),
      mechanism_(decoder.attention_),
      attend_(mechanism_->stepper(decoder.memory_dim_, stepwise)),
      output_(output.weight, output.bias, stepwise.precise()) {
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
    return GpuDecoder::Layer{kRnn, ops::rounded_to(context.integers, joined), weights.bias, weights.kind};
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
  Step step{output.narrow(1, 0, width), {}, alignments};
  const ops::Rows outputs(output);
  for (std::int64_t row = 0; row < output.size(0); ++row)
    step.stop_probabilities.push_back(1 / (1 + std::exp(-outputs[row][width])));
  note_progress(step);
  return step;
}

void AutoregressiveDecoder::allocate_buffers() {
  const std::int64_t rows = state_.last_frame.size(0);
  const auto beside_context = [&](const Tensor& left) {
    return left.new_empty({rows, left.size(1) + state_.attention.context.size(1)});
  };
  Buffers& buffers = buffers_.emplace();
  buffers.prenet = {decoder_.prenet_[0].allocate(rows), decoder_.prenet_[1].allocate(rows)};
  buffers.query_input = beside_context(buffers.prenet[1]);
  buffers.attended = beside_context(state_.query.hidden);
  buffers.features =
      decoder_.to_residual_ ? decoder_.to_residual_->allocate(rows) : beside_context(state_.hidden[0].hidden);
  buffers.output = decoder_.output_.allocate(rows);
  buffers.query = decoder_.attention_rnn_.allocate(state_.query);
  state_.query = buffers.query.state;
  for (std::size_t layer = 0; layer < state_.hidden.size(); ++layer)
    state_.hidden[layer] =
        buffers.hidden.emplace_back(decoder_.decoder_rnn_[layer].allocate(state_.hidden[layer])).state;
  state_.last_frame = buffers.output.slice(1, -1 - decoder_.bands_, -1).copy_(state_.last_frame);
}

std::pair<Tensor, Tensor> AutoregressiveDecoder::step_alone() {
  if (!buffers_) allocate_buffers();
  auto& [prenet, query_input, attended, features, output, query, hidden] = *buffers_;
  attention::State& attention = state_.attention;
  Tensor values = state_.last_frame;
  for (std::size_t layer = 0; layer < prenet.size(); ++layer)
    values = prenet_dropout(layer, decoder_.prenet_[layer].with_relu(values, prenet[layer]));
  values = decoder_.attention_rnn_(join(values, attention.context, query_input), query);
  place_attention();
  decoder_.attend_(values, attention, window_.memory());
  values = join(values, attention.context, attended);
  if (decoder_.to_residual_) values = (*decoder_.to_residual_)(values, features);
  for (std::size_t layer = 0; layer < hidden.size(); ++layer) {
    const Tensor& result = decoder_.decoder_rnn_[layer](values, hidden[layer]);
    values = decoder_.to_residual_ ? features.add_(result) : join(result, attention.context, features);
  }
  const auto on_host = [](const Tensor& tensor) { return tensor.is_cpu() ? tensor : tensor.cpu(); };
  return {on_host(decoder_.output_(values, output)), on_host(attention.alignment)};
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
  buffers_.reset();
  if (chunk_) chunk_->keep(at::tensor(rows));
}

}  // namespace tacodca::model
