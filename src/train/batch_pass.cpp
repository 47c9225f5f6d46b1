#include "train/batch_pass.h"

#include "models/tacotron2/loss.h"
#include "train/pooling.h"

namespace tacodca::train {
namespace {

constexpr std::int64_t kLosses = 3;
constexpr std::array kOutputs{"the mel targets", "encoder",        "attention", "the decoder", "stop",
                              "postnet",         "coarse_decoder", "the loss"};

static_assert(kLosses + std::ssize(kOutputs) == BatchPass::kReadings);

Tensor as_doubles(at::TensorList scalars) { return at::stack(scalars).to(at::kDouble); }

Tensor output_sums(const model::Prediction& p, const Tensor& loss) {
  return as_doubles({p.targets.sum(), p.encoded.values.sum(), p.decoded.alignments.sum(),
                     p.decoded.frames.sum(), p.decoded.stop_logits.sum(), p.refined.sum(),
                     p.coarse ? p.coarse->frames.sum() : loss.new_zeros({}), loss});
}

}  // namespace

BatchPass::BatchPass(const State& state, const amp::DeviceSupervisor& supervisor, data::Batch batch, int r,
                     const distributed::Group& group)
    : report_{.r = r, .clips = static_cast<int>(batch.size())},
      losses_(at::zeros({kLosses}, at::device(state.voice.model.device()).dtype(at::kDouble))),
      output_sums_(losses_.new_zeros({std::ssize(kOutputs)})) {
  const model::Voice& voice = state.voice;
  const config::TrainSettings& train = voice.recipe.train;
  model::LossScope scope(batch, r);
  pool_counts(group, scope, report_);
  for (const model::NamedTensor& weight : voice.model.parameters().weights())
    weight.tensor.mutable_grad().reset();

  const std::size_t pieces = std::min<std::size_t>(state.pieces(r), batch.size());
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::size_t begin = piece * batch.size() / pieces;
    const std::size_t end = (piece + 1) * batch.size() / pieces;
    const model::Prediction prediction = [&] {
      const amp::Autocast autocast(state.supervisor.precision);
      const data::Batch part = batch.subspan(begin, end - begin);
      model::Pass pass = model::make_pass(part, /*training=*/true, voice.path());
      pass.frozen_statistics = train.freeze_batch_norm;
      return voice.model.teacher_force(part, r, pass);
    }();
    const model::Losses losses = model::compute_losses(prediction, scope, train.guided_attention);
    const Tensor total = losses.total();
    if (at::GradMode::is_enabled()) supervisor.scaled(total).backward();
    const at::NoGradGuard no_grad;
    losses_ += as_doubles({losses.mel, losses.stop, losses.alignment});
    output_sums_ += output_sums(prediction, total);
  }
  pool(group, losses_);
  if (at::GradMode::is_enabled()) pool_gradients(group, voice.model.parameters().weights());
}

StepReport BatchPass::read(const Tensor& readings) const {
  const double* values = readings.const_data_ptr<double>();
  StepReport report = report_;
  std::tie(report.mel_loss, report.stop_loss, report.alignment_loss) =
      std::tie(values[0], values[1], values[2]);
  if (std::isfinite(report.loss())) return report;
  const std::span sums(values + kLosses, kOutputs.size());
  const auto first = std::ranges::find_if(sums, [](double sum) { return !std::isfinite(sum); });
  report.non_finite = std::string("the forward pass of ") +
                      (first == sums.end() ? "another rank" : kOutputs[first - sums.begin()]);
  return report;
}

}  // namespace tacodca::train
