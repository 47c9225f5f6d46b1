#include "models/tacotron2/decoder.h"
#include "models/attentions.h"

namespace tacodca::model {
namespace {

/// About the log-odds that a step is an utterance's last, so an untrained model does not stop by chance.
constexpr float kInitialStopLogit = -4.5F;

Tensor make_prenet_bias(ops::Parameters& parameters, const std::string& name,
                        const config::ModelSettings& s) {
  return s.prenet_bias ? parameters.weight(name, at::zeros({s.prenet_dim})) : Tensor();
}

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
    : bands_(bands),
      prenet_dropout_{ops::Dropout(prefix + "prenet0", s.prenet_dropout, s.prenet_dropout_in_synthesis),
                      ops::Dropout(prefix + "prenet1", s.prenet_dropout, s.prenet_dropout_in_synthesis)},
      frame_dropout_(prefix + "frame", s.frame_dropout),
      query_dropout_(prefix + "query", s.rnn_dropout),
      query_cell_dropout_(prefix + "query_cell", s.rnn_dropout),
      hidden_dropout_(prefix + "hidden", s.rnn_dropout),
      prenet_{parameters.glorot(prefix + "prenet.layer0", {s.prenet_dim, bands}),
              parameters.glorot(prefix + "prenet.layer1", {s.prenet_dim, s.prenet_dim})},
      prenet_bias_{make_prenet_bias(parameters, prefix + "prenet.bias0", s),
                   make_prenet_bias(parameters, prefix + "prenet.bias1", s)},
      attention_lstm_(parameters, prefix + "attention_lstm", s.prenet_dim, memory_dim, s.attention_rnn_dim),
      attention_(make_attention(parameters, prefix + "attention", s, s.attention_rnn_dim, memory_dim)),
      decoder_lstm_(parameters, prefix + "decoder_lstm", s.attention_rnn_dim + memory_dim, 0,
                    s.decoder_rnn_dim),
      projection_(
          parameters.glorot(prefix + "projection.weight", {max_r * bands, s.decoder_rnn_dim + memory_dim})),
      projection_bias_(parameters.weight(prefix + "projection.bias", at::zeros({max_r * bands}))),
      stop_(parameters.weight(prefix + "stop.weight", at::zeros({1, s.decoder_rnn_dim + max_r * bands}))),
      stop_bias_(parameters.weight(prefix + "stop.bias", at::full({1}, kInitialStopLogit))) {}

std::pair<Tensor, Tensor> Decoder::folded_stop_layer() const {
  const ops::NoAutocast no_autocast;
  const std::int64_t width = decoder_lstm_.width();
  const Tensor on_frames = stop_.narrow(1, width, projection_.size(0));
  const Tensor on_hidden = at::constant_pad_nd(stop_.narrow(1, 0, width), {0, projection_.size(1) - width});
  return {on_hidden + at::mm(on_frames, projection_.detach()),
          stop_bias_ + at::mv(on_frames, projection_bias_.detach())};
}

attention::AttentionOutputs Decoder::attend(const Tensor& inputs, const attention::Memory& memory,
                                            const ops::StepLayout& layout, const ops::Pass& pass) const {
  const auto mask = [&](const ops::Dropout& dropout) {
    return dropout.mask(pass, layout, attention_lstm_.width());
  };
  const attention::LstmFeed feed =
      attention_lstm_.feed(inputs, pass.context, mask(query_dropout_), mask(query_cell_dropout_));
  return attention_->scan(feed, attention_lstm_.recurrent, memory, layout, pass.context);
}

Decoded Decoder::teacher_force(const Tensor& encoded, const ops::Ragged& text, const Tensor& targets,
                               const ops::Ragged& speech, int r, const ops::Pass& pass) const {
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

  const attention::AttentionOutputs attended =
      attend(inputs, make_memory(encoded, text, layout.order()), layout, pass);
  const Tensor hidden =
      attention::lstm_scan(decoder_lstm_.feed(at::cat({attended.queries, attended.contexts}, 1), pass.context,
                                              hidden_dropout_.mask(pass, layout, decoder_lstm_.width())),
                           decoder_lstm_.recurrent, layout, pass.context);

  const Tensor features = at::cat({hidden, attended.contexts}, 1);
  const Tensor projected = ops::linear(features, projection_.narrow(0, 0, r * bands_), pass.context,
                                       projection_bias_.narrow(0, 0, r * bands_));
  Tensor frames =
      ops::gather_rows(projected.view({-1, bands_}), speech, [&](std::int64_t utterance, std::int64_t frame) {
        return layout.row(utterance, frame / r) * r + frame % r;
      });

  const ops::NoAutocast no_autocast;
  const auto [stop_weight, stop_bias] = folded_stop_layer();
  Tensor stop_logits = at::mv(features.detach(), stop_weight[0]) + stop_bias;
  return {r, std::move(layout), std::move(frames), std::move(stop_logits), attended.alignments};
}

}  // namespace tacodca::model
