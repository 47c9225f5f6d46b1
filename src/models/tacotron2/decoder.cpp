#include "models/tacotron2/decoder.h"
#include "models/attentions.h"
#include "models/tacotron2/attention_forcing.h"

namespace tacodca::model {
namespace {

/// About the log-odds that a step is an utterance's last, so an untrained model does not stop by chance.
constexpr float kInitialStopLogit = -4.5F;

Tensor make_prenet_bias(ops::Parameters& parameters, const std::string& name, const config::ModelSettings& s,
                        int width) {
  return s.prenet_bias ? parameters.weight(name, at::zeros({width})) : Tensor();
}

std::string name_of(kernels::CellKind cell) { return cell == kernels::CellKind::kGru ? "gru" : "lstm"; }

}  // namespace

attention::Memory make_memory(const Tensor& encoded, const ops::Ragged& text,
                              const std::vector<std::int64_t>& order) {
  const std::int64_t longest = std::ranges::max(text.lengths());
  attention::Memory memory;
  std::vector<std::int64_t> rows;
  for (const std::int64_t utterance : order) {
    const std::int64_t length = text.length(utterance);
    memory.lengths.push_back(length);
    for (std::int64_t token = 0; token < longest; ++token) {
      rows.push_back(text.row(utterance, std::min(token, length - 1)));
    }
  }
  memory.values =
      encoded.index_select(0, ops::upload(rows, encoded.device())).view({std::ssize(order), longest, -1});
  return memory;
}

Decoder::Decoder(ops::Parameters& parameters, const std::string& prefix, const config::ModelSettings& s,
                 int memory_dim, int bands, int max_r)
    : Decoder(parameters, prefix, s, layers_of(s).decoder(s), memory_dim, bands, max_r) {}

Decoder::Decoder(ops::Parameters& parameters, const std::string& prefix, const config::ModelSettings& s,
                 const DecoderLayers& layers, int memory_dim, int bands, int max_r)
    : bands_(bands),
      memory_dim_(memory_dim),
      prenet_dropout_{ops::Dropout(prefix + "prenet0", s.prenet_dropout, s.prenet_dropout_in_synthesis),
                      ops::Dropout(prefix + "prenet1", s.prenet_dropout, s.prenet_dropout_in_synthesis)},
      frame_dropout_(prefix + "frame", s.frame_dropout),
      query_dropout_(prefix + "query", s.rnn_dropout),
      query_cell_dropout_(prefix + "query_cell", s.rnn_dropout),
      prenet_{parameters.glorot(prefix + "prenet.layer0", {s.prenet_dim, bands}),
              parameters.glorot(prefix + "prenet.layer1", {layers.prenet_output_dim, s.prenet_dim})},
      prenet_bias_{make_prenet_bias(parameters, prefix + "prenet.bias0", s, s.prenet_dim),
                   make_prenet_bias(parameters, prefix + "prenet.bias1", s, layers.prenet_output_dim)},
      attention_rnn_(parameters, prefix + "attention_" + name_of(layers.cell), layers.prenet_output_dim,
                     memory_dim, s.attention_rnn_dim, layers.cell),
      attention_(make_attention(parameters, prefix + "attention", s, s.attention_rnn_dim, memory_dim)) {
  const std::string rnn = prefix + "decoder_" + name_of(layers.cell);
  const int width = s.decoder_rnn_dim;
  if (layers.residual_layers == 0) {
    decoder_rnn_.emplace_back(parameters, rnn, s.attention_rnn_dim + memory_dim, 0, width, layers.cell);
    hidden_dropout_.emplace_back(prefix + "hidden", s.rnn_dropout);
  } else {
    to_residual_.emplace(parameters, rnn + ".linear", s.attention_rnn_dim + memory_dim, width);
  }
  for (int layer = 0; layer < layers.residual_layers; ++layer) {
    const std::string name = rnn + ".layer" + std::to_string(layer);
    decoder_rnn_.emplace_back(parameters, name, width, 0, width, layers.cell);
    hidden_dropout_.emplace_back(name, s.rnn_dropout);
  }
  projection_ = parameters.glorot(prefix + "projection.weight",
                                  {max_r * bands, to_residual_ ? width : width + memory_dim});
  projection_bias_ = parameters.weight(prefix + "projection.bias", at::zeros({max_r * bands}));
  stop_ = parameters.weight(prefix + "stop.weight", at::zeros({1, width + max_r * bands}));
  stop_bias_ = parameters.weight(prefix + "stop.bias", at::full({1}, kInitialStopLogit));
}

std::pair<Tensor, Tensor> Decoder::folded_stop_layer() const {
  const ops::NoAutocast no_autocast;
  const std::int64_t width = decoder_rnn_.back().width();
  const Tensor on_frames = stop_.narrow(1, width, projection_.size(0));
  const Tensor on_hidden = at::constant_pad_nd(stop_.narrow(1, 0, width), {0, projection_.size(1) - width});
  return {on_hidden + at::mm(on_frames, projection_.detach()),
          stop_bias_ + at::mv(on_frames, projection_bias_.detach())};
}

attention::AttentionOutputs Decoder::attend(const Tensor& inputs, const attention::Memory& memory,
                                            const ops::StepLayout& layout, const ops::Pass& pass) const {
  const auto mask = [&](const ops::Dropout& dropout) {
    return dropout.mask(pass, layout, attention_rnn_.width());
  };
  const attention::LstmFeed feed =
      attention_rnn_.feed(inputs, pass.context, mask(query_dropout_),
                          attention_rnn_.is_gru() ? Tensor() : mask(query_cell_dropout_));
  return attention_->scan(feed, attention_rnn_.recurrent_gates(), memory, layout, pass.context);
}

Tensor Decoder::run_decoder_rnn(const attention::AttentionOutputs& attended, const ops::StepLayout& layout,
                                const ops::Pass& pass) const {
  Tensor values = at::cat({attended.queries, attended.contexts}, 1);
  if (to_residual_) values = (*to_residual_)(values, pass.context);
  for (std::size_t layer = 0; layer < decoder_rnn_.size(); ++layer) {
    const LstmWeights& rnn = decoder_rnn_[layer];
    const Tensor hidden = attention::lstm_scan(
        rnn.feed(values, pass.context, hidden_dropout_[layer].mask(pass, layout, rnn.width())),
        rnn.recurrent_gates(), layout, pass.context);
    values = to_residual_ ? values + hidden : at::cat({hidden, attended.contexts}, 1);
  }
  return values;
}

Decoded Decoder::teacher_force(const Tensor& encoded, const ops::Ragged& text, const Tensor& targets,
                               const ops::Ragged& speech, int r, const ops::Pass& pass,
                               data::Batch to_force) const {
  TORCH_CHECK(r >= 1 && r * bands_ <= projection_.size(0), "r = ", r,
              " is more than this decoder's largest, ", projection_.size(0) / bands_);
  std::vector<std::int64_t> steps;
  steps.reserve(speech.count());
  for (const std::int64_t frames : speech.lengths()) steps.push_back((frames + r - 1) / r);
  ops::StepLayout layout(steps);

  Tensor inputs = ops::gather_rows(targets, layout, [&](std::int64_t utterance, std::int64_t step) {
    return speech.row(utterance, std::max<std::int64_t>(step * r - 1, 0));
  });
  inputs.narrow(0, 0, layout.sequences()).zero_();  // Step 0 has no frame before it.
  // Without the frame before, the decoder has to read the text (Liu et al. 2019). The rest is not rescaled.
  if (const Tensor kept = frame_dropout_.mask(pass, layout, 1); kept.defined()) inputs *= kept.gt(0);
  for (std::size_t layer = 0; layer < prenet_.size(); ++layer) {
    inputs = prenet_dropout_[layer](
        ops::linear(inputs, prenet_[layer], pass.context, prenet_bias_[layer]).relu_(), pass, layout);
  }

  attention::AttentionOutputs attended =
      attend(inputs, make_memory(encoded, text, layout.order()), layout, pass);
  attended.contexts = force_contexts(attended.contexts, encoded, text, layout, r, to_force);
  Tensor features = run_decoder_rnn(attended, layout, pass);
  // The projection and the stop layer then keep one 16-bit copy between them.
  if (pass.context.saved_type() != at::kFloat) features = features.to(pass.context.saved_type());
  const Tensor projected = ops::linear(features, projection_.narrow(0, 0, r * bands_), pass.context,
                                       projection_bias_.narrow(0, 0, r * bands_));
  Tensor frames =
      ops::gather_rows(projected.view({-1, bands_}), speech, [&](std::int64_t utterance, std::int64_t frame) {
        return layout.row(utterance, frame / r) * r + frame % r;
      });

  const ops::NoAutocast no_autocast;
  const auto [stop_weight, stop_bias] = folded_stop_layer();
  Tensor stop_logits = ops::linear(features.detach(), stop_weight, pass.context.fp32(), stop_bias).squeeze(1);
  return {r, std::move(layout), std::move(frames), std::move(stop_logits), attended.alignments};
}

}  // namespace tacodca::model
