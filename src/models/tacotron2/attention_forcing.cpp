#include "models/tacotron2/attention_forcing.h"

namespace tacodca::model {
namespace {

/// The last step may reach past the clip's end. A rehearsed clip has no forced alignment.
std::int32_t spoken_at(const data::Example& example, std::int64_t frame) {
  if (example.spoken_tokens.empty()) return 0;
  return example.spoken_tokens[std::min(frame, std::ssize(example.spoken_tokens) - 1)];
}

}  // namespace

Tensor force_contexts(const Tensor& contexts, const Tensor& encoded, const ops::Ragged& text,
                      const ops::StepLayout& layout, int r, data::Batch batch) {
  if (std::ranges::none_of(batch, &data::Example::forces_attention)) return contexts;
  Tensor sum = at::zeros_like(contexts);
  for (int frame = 0; frame < r; ++frame) {
    sum += ops::gather_rows(encoded, layout, [&](std::int64_t utterance, std::int64_t step) {
      return text.row(utterance, spoken_at(batch[utterance], step * r + frame));
    });
  }
  const auto forced = layout.map_rows(
      [&](std::int64_t utterance, std::int64_t) { return batch[utterance].forces_attention ? 1.0F : 0.0F; });
  return at::where(ops::upload(forced, contexts.device()).unsqueeze(1) > 0, sum / r, contexts);
}

Tensor distance_from_spoken(const Decoded& decoded, data::Batch batch) {
  const Tensor& weights = decoded.alignments;
  const auto spoken_in = [&](int frame) {
    const auto tokens = decoded.layout.map_rows([&](std::int64_t utterance, std::int64_t step) {
      return static_cast<float>(spoken_at(batch[utterance], step * decoded.r + frame));
    });
    return ops::upload(tokens, weights.device()).unsqueeze(1);
  };
  const Tensor places = at::arange(weights.size(1), weights.options());
  const Tensor distances = at::maximum(spoken_in(0) - places, places - spoken_in(decoded.r - 1)).relu_();
  // GMM attention's weights need not sum to 1, and it would rather leave the text than be wrong.
  constexpr double kCostOfMissingWeight = 4;
  const Tensor total = weights.sum(1);
  const auto is_aligned = decoded.layout.map_rows([&](std::int64_t utterance, std::int64_t) {
    return batch[utterance].spoken_tokens.empty() ? 0.0F : 1.0F;
  });
  return ops::upload(is_aligned, weights.device()) * (weights * distances.log1p_()).sum(1) /
             total.clamp_min(0.1) +
         kCostOfMissingWeight * (0.9 - total).relu();
}

}  // namespace tacodca::model
