#include "models/tacotron2/loss.h"

#include <numbers>

#include "audio/gaussians.h"

namespace tacodca::model {
namespace {

/// One step in dozens is a stop, and missing it costs far more than a frame of silence.
constexpr double kStopWeight = 5;
/// The width of guided attention's band (Tachibana et al. 2018) around the diagonal, as a share of the
/// utterance.
constexpr double kGuideWidth = 0.2;
/// Coefficients enough for the formants, and too few for the harmonics, which the text does not predict.
constexpr std::int64_t kCepstrum = 20;
constexpr std::int64_t kDeltaFrames = 2;
/// Against all the bands together. As one band among eighty, the pitch would hardly be learnt.
constexpr double kPitchWeight = 0.15;
constexpr double kVoicingWeight = 0.05;

/// function(utterance, step) for each row, beside the decoder's outputs.
template <class Function>
Tensor per_row(const Decoded& decoded, const Function& function) {
  return ops::upload(decoded.layout.map_rows(function), decoded.alignments.device());
}

Tensor token_counts(const Decoded& decoded, const ops::Ragged& text) {
  return per_row(decoded, [&](std::int64_t utterance, std::int64_t) {
    return static_cast<float>(text.length(utterance));
  });
}

Tensor stop_error(const Decoded& decoded) {
  const Tensor& logits = decoded.stop_logits;
  return at::binary_cross_entropy_with_logits(logits,
                                              ops::upload(stop_targets(decoded.layout), logits.device()), {},
                                              logits.new_full({1}, kStopWeight), at::Reduction::Sum);
}

/// The DCT, not normalised: [bands, orders].
Tensor cosines_for(const Tensor& mels, std::int64_t orders) {
  const Tensor angles =
      at::outer(at::arange(mels.size(1), mels.options()) + 0.5, at::arange(orders, mels.options()));
  return (angles * (std::numbers::pi / static_cast<double>(mels.size(1)))).cos();
}

/// The summed absolute mel cepstrum of `errors` [frames, bands], and that of its change over time.
Tensor cepstral_error(const Tensor& errors, const ops::Ragged& speech) {
  const auto bands = static_cast<double>(errors.size(1));
  const Tensor cepstra =
      errors.mm(cosines_for(errors, std::min(kCepstrum, errors.size(1))) * std::sqrt(2 / bands));
  const Tensor earlier = ops::gather_rows(cepstra, speech, [&](std::int64_t utterance, std::int64_t frame) {
    return speech.row(utterance, std::max<std::int64_t>(frame - kDeltaFrames, 0));
  });
  return cepstra.abs().sum() + (cepstra - earlier).abs().sum();
}

}  // namespace

LossScope LossScope::of(data::Batch batch, int r) {
  LossScope scope{.frames = data::frame_count(batch)};
  for (const data::Example& example : batch) scope.steps += (example.mel.frames + r - 1) / r;
  return scope;
}

Tensor stop_targets(const ops::StepLayout& layout) {
  return at::tensor(layout.map_rows([&](std::int64_t utterance, std::int64_t step) {
    return step + 1 == layout.length(utterance) ? 1.0F : 0.0F;
  }));
}

Tensor phone_error(const Tensor& mels, const ops::Ragged& speech, data::Batch batch) {
  const ops::NoAutocast no_autocast;
  constexpr std::int64_t kUnaligned = -1;  // The state of a rehearsed clip's frames.
  constexpr int kFeatures = audio::kCepstralFeatures;
  const Tensor cepstra = mels.mm(cosines_for(mels, kFeatures / 2) / mels.size(1));
  const auto shifted = [&](int by) {
    return ops::gather_rows(cepstra, speech, [&](std::int64_t utterance, std::int64_t frame) {
      return speech.row(utterance, std::clamp<std::int64_t>(frame + by, 0, speech.length(utterance) - 1));
    });
  };
  const Tensor features = at::stack({cepstra, shifted(1) - shifted(-1)}, 2).flatten(1);
  const Tensor weights = ops::upload(*batch.front().classifier, mels.device()).view({kFeatures + 1, -1});
  const auto states = speech.map_rows([&](std::int64_t utterance, std::int64_t frame) {
    const std::vector<std::int32_t>& own = batch[utterance].phone_states;
    return own.empty() ? kUnaligned : std::int64_t{own[frame]};
  });
  return at::nll_loss(at::addmm(weights[kFeatures], features, weights.narrow(0, 0, kFeatures)).log_softmax(1),
                      ops::upload(states, mels.device()), {}, at::Reduction::Sum, kUnaligned);
}

Tensor off_diagonal_weight(const Decoded& decoded, const ops::Ragged& text) {
  const ops::StepLayout& layout = decoded.layout;
  const Tensor time = per_row(decoded, [&](std::int64_t utterance, std::int64_t step) {
    return (static_cast<float>(step) + 0.5F) / static_cast<float>(layout.length(utterance));
  });
  const Tensor place = (at::arange(decoded.alignments.size(1), time.options()) + 0.5) /
                       token_counts(decoded, text).unsqueeze(1);
  const Tensor penalty = 1 - ((place - time.unsqueeze(1)).square() / (-2 * kGuideWidth * kGuideWidth)).exp();
  return (decoded.alignments * penalty).sum(1);
}

Tensor alignment_disagreement(const Decoded& fine, const Decoded& coarse, const ops::Ragged& text) {
  // Detached: the coarse decoder, which aligns more easily, is the teacher.
  const Tensor stretched = ops::gather_rows(
      coarse.alignments.detach(), fine.layout, [&](std::int64_t utterance, std::int64_t step) {
        const std::int64_t covering = (step * fine.r + fine.r / 2) / coarse.r;
        return coarse.layout.row(utterance, std::min(covering, coarse.layout.length(utterance) - 1));
      });
  return (fine.alignments - stretched).abs().sum(1) / token_counts(fine, text);
}

Losses compute_losses(const Prediction& prediction, const LossScope& scope, double guided_attention_weight,
                      double cepstral_weight) {
  const ops::NoAutocast no_autocast;
  const Decoded& decoded = prediction.decoded;
  const ops::Ragged& text = prediction.encoded.text;
  const auto mel_error = [&](const Tensor& frames) {
    const std::int64_t bands = prediction.bands;
    const Tensor errors = frames - prediction.targets;
    const Tensor in_mels = errors.narrow(1, 0, bands);
    Tensor sum = in_mels.abs().sum();
    if (cepstral_weight > 0)
      sum = (sum + cepstral_weight * cepstral_error(in_mels, prediction.speech)) / (1 + cepstral_weight);
    if (errors.size(1) > bands) {
      const Tensor in_pitch = errors.narrow(1, bands, 2).abs().sum(0) * bands;
      sum = sum + kPitchWeight * in_pitch[0] + kVoicingWeight * in_pitch[1];
    }
    return sum / (scope.frames * bands);
  };

  Losses losses{mel_error(decoded.frames), stop_error(decoded) / scope.steps, decoded.frames.new_zeros({})};
  if (!prediction.after_postnet.is_same(decoded.frames))
    losses.mel = (losses.mel + mel_error(prediction.after_postnet)) / 2;
  if (guided_attention_weight > 0) {
    losses.alignment = off_diagonal_weight(decoded, text).sum() * (guided_attention_weight / scope.steps);
  }
  if (prediction.coarse) {
    losses.alignment =
        losses.alignment + mel_error(prediction.coarse->frames) +
        (stop_error(*prediction.coarse) + alignment_disagreement(decoded, *prediction.coarse, text).sum()) /
            scope.steps;
  }
  return losses;
}

}  // namespace tacodca::model
