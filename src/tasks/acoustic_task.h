#pragma once

#include "data/loader.h"
#include "eval/scores.h"
#include "models/shared_voice.h"
#include "models/voice.h"
#include "tasks/rehearsal.h"
#include "train/trainer.h"

namespace tacodca::tasks {

/// Teaches a voice's acoustic model the mels of a corpus, as its recipe says. Both must outlive it.
class AcousticTask : public train::Trainable {
 public:
  AcousticTask(model::Voice& voice, const data::Dataset& dataset, Rehearsal rehearsal = {});

  /// Freezes what train.freeze names.
  std::vector<train::ParameterGroup> parameter_groups() override;
  std::vector<train::LossTerm> loss_terms() const override { return {{"mel"}, {"stop"}, {"alignment"}}; }
  train::Batch batch(const train::BatchKey& key) override;
  train::ForwardPass losses(const train::MicroBatch& part, const ops::ExecutionContext& context) override;
  train::Validation validate(const ops::ExecutionContext& context, bool dry_run) override;

  ops::StateDict save() const override { return with_verdict(model::to_file(voice_)); }
  nlohmann::json progress() const override;
  ops::StateDict save_to_share() const override { return with_verdict(model::to_shared_file(voice_)); }
  void load(const ops::StateDict& saved, const nlohmann::json& progress) override;

  std::vector<Tensor> running_statistics() const override;
  int stage_at(std::int64_t step) const override;
  bool changes_task(std::int64_t step) const override;
  void finish_step(std::int64_t step, bool updated) override;
  std::vector<train::Batch> largest_batches(std::int64_t step, int ranks) override;
  bool save_batch(const train::Batch& batch, ops::StateDict& checkpoint) const override;

  /// Makes a batch of these examples, with the reduction factor of `step`.
  train::Batch batch_of(std::vector<data::Example> examples, std::int64_t step) const;
  /// The scores of the last validation, if there has been one.
  const std::optional<eval::Scores>& scores() const { return scores_; }

 private:
  const config::TrainSettings& settings() const { return voice_.recipe.train; }
  int r_at(std::int64_t step) const { return settings().gradual[stage_at(step)].r; }
  ops::StateDict with_verdict(ops::StateDict file) const;
  /// What validation has the voice read, beside the held-out clips.
  std::vector<data::Example> new_sentences() const;

  model::Voice& voice_;
  const data::Dataset& dataset_;
  Rehearsal rehearsal_;
  std::optional<data::Loader> loader_;
  std::tuple<std::uint64_t, int, int> loader_key_;
  bool has_aligned_ = false;
  std::optional<eval::Scores> scores_;
  std::string unfit_;  // Why the weights are not fit to use, if they have just been validated and are not.
};

/// A new voice with the dataset's symbols, speakers, mel statistics and pace. The speakers of a `source`,
/// which it will be fine-tuned from, come first.
model::Voice untrained_voice(const config::Recipe& recipe, const data::Dataset& dataset, at::Device device,
                             const model::Voice* source = nullptr);
/// Sets the pace of the voice, and of each of its speakers that the dataset has.
void measure_pace(model::Voice& voice, const data::Dataset& dataset);

/// The optimisers, precision, kernels and limits that a recipe asks for. Throws io::InputError for a
/// precision that the device lacks.
train::State make_state(train::Trainable& task, const config::Recipe& recipe, at::Device device);

/// The steps, seed and intervals that a recipe asks for.
train::TrainerOptions trainer_options(const config::TrainSettings& settings);

}  // namespace tacodca::tasks
