#include "train/step.h"

#include "config/schedule.h"
#include "model/loss.h"
#include "train/pooling.h"

namespace tacodca::train {
namespace {

/// Puts batch norm's running statistics back as they were, unless told to keep the new ones.
class StatisticsGuard {
 public:
  explicit StatisticsGuard(const model::Tacotron2& model)
      : live_(model::tensors_of(model.parameters().statistics())) {
    for (const Tensor& tensor : live_) saved_.push_back(tensor.clone());
  }
  ~StatisticsGuard() {
    for (std::size_t index = 0; index < saved_.size(); ++index) {
      std::memcpy(live_[index].data_ptr(), saved_[index].const_data_ptr(), saved_[index].nbytes());
    }
  }
  StatisticsGuard(const StatisticsGuard&) = delete;
  StatisticsGuard& operator=(const StatisticsGuard&) = delete;

  void keep() { saved_.clear(); }

 private:
  std::vector<Tensor> live_;
  std::vector<Tensor> saved_;
};

bool is_finite(const Tensor& tensor) { return at::isfinite(tensor).all().item<bool>(); }

std::string first_non_finite_module(const model::Prediction& prediction) {
  const std::initializer_list<std::pair<const char*, Tensor>> outputs{
      {"the mel targets", prediction.targets},      {"encoder", prediction.encoded.values},
      {"attention", prediction.decoded.alignments}, {"the decoder", prediction.decoded.frames},
      {"stop", prediction.decoded.stop_logits},     {"postnet", prediction.refined}};
  for (const auto& [name, output] : outputs) {
    if (!is_finite(output)) return name;
  }
  return prediction.coarse ? "coarse_decoder" : "the loss";
}

/// Runs the batch piece by piece, and backward too where gradients are enabled.
StepReport run_batch(const State& state, data::Batch batch, int r, const ranks::Group& group) {
  const model::Voice& voice = state.voice;
  const config::TrainSettings& train = voice.recipe.train;
  model::LossScope scope(batch, r);
  StepReport report{.r = r, .clips = static_cast<int>(batch.size())};
  pool_counts(group, scope, report);
  for (const model::NamedTensor& weight : voice.model.parameters().weights())
    weight.tensor.mutable_grad().reset();

  const std::size_t pieces = std::min<std::size_t>(train.accumulate, batch.size());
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
    const model::Losses losses =
        model::compute_losses(prediction, scope, config::guided_attention_at(train, voice.step));
    report.mel_loss += losses.mel.item<double>();
    report.stop_loss += losses.stop.item<double>();
    report.alignment_loss += losses.alignment.item<double>();
    if (!std::isfinite(report.loss()) && report.non_finite.empty()) {
      report.non_finite = "the forward pass of " + first_non_finite_module(prediction);
    }
    if (at::GradMode::is_enabled()) state.supervisor.scaled(losses.total()).backward();
  }
  pool_losses(group, report);
  if (at::GradMode::is_enabled()) pool_gradients(group, voice.model.parameters().weights());
  return report;
}

/// The coming step may be guided more than those that set the expectation.
double unguided_loss(const StepReport& report) {
  return std::isfinite(report.loss()) ? report.mel_loss + report.stop_loss : report.loss();
}

void add_norms(const std::vector<model::NamedTensor>& weights, const amp::Inspection& seen,
               StepReport& report) {
  report.grad_norm = seen.norm;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const std::string module = weights[index].name.substr(0, weights[index].name.find('.'));
    if (report.module_norms.empty() || report.module_norms.back().first != module) {
      report.module_norms.emplace_back(module, 0);
    }
    double& norm = report.module_norms.back().second;
    norm = std::hypot(norm, seen.norms[index]);
  }
  if (seen.fault != amp::Fault::kNonFiniteGradient) return;
  report.non_finite = "the backward pass";
  // Backward reaches the last of the modules first.
  for (const auto& [module, norm] : report.module_norms) {
    if (!std::isfinite(norm)) report.non_finite = "the backward pass of " + module;
  }
}

}  // namespace

StepReport take_step(State& state, data::Batch batch, const ranks::Group& group) {
  model::Voice& voice = state.voice;
  const config::TrainSettings& train = voice.recipe.train;
  const config::Stage stage = config::stage_at(train, voice.step);
  const std::vector<model::NamedTensor>& weights = voice.model.parameters().weights();

  if (stage.r != voice.r) state.supervisor.guard.expect_other_losses();
  StatisticsGuard statistics(voice.model);
  StepReport report = run_batch(state, batch, stage.r, group);
  const amp::Inspection seen = state.supervisor.inspect(report.loss(), model::tensors_of(weights));
  add_norms(weights, seen, report);
  report.step = ++voice.step;
  report.batch_size = stage.batch_size;
  report.loss_scale = seen.loss_scale;
  report.learning_rate = std::ldexp(config::learning_rate_at(train, report.step), -state.progress.rollbacks);
  if (seen.skipped()) {
    report.skip_reason = amp::describe(seen.fault);
    return report;
  }
  statistics.keep();
  if (!train.freeze_batch_norm) {
    pool_statistics(group, voice.model.parameters().statistics(),
                    static_cast<double>(batch.size()) / report.clips);
  }
  state.adam.step(++state.progress.updates, report.learning_rate, train.weight_decay);
  voice.r = stage.r;
  return report;
}

StepReport try_batch(const State& state, data::Batch batch, int r, const ranks::Group& group) {
  const StatisticsGuard statistics(state.voice.model);
  return run_batch(state, batch, r, group);
}

bool is_healthy(const State& state, data::Batch batch, const ranks::Group& group) {
  const at::NoGradGuard no_grad;
  return std::ranges::all_of(model::tensors_of(state.voice.model.parameters().all()), is_finite) &&
         state.supervisor.guard.plausible(unguided_loss(try_batch(state, batch, state.voice.r, group)));
}

}  // namespace tacodca::train
