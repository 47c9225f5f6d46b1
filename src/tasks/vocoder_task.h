#pragma once

#include "models/vocoders/discriminator.h"
#include "models/vocoders/source_filter.h"
#include "models/vocoders/spectral_loss.h"
#include "tasks/vocoder_clips.h"
#include "tasks/vocoder_validation.h"
#include "train/trainable.h"

namespace tacodca::tasks {

/// Teaches a vocoder short segments of recordings, half from their own mels and half from the voice's.
/// The pulses follow the recording's own periods, so that even the harmonics' phases can be compared; the
/// network's own pitch is learnt beside the sound, for mels that bring none. The vocoder and the recipe must
/// outlive it.
class VocoderTask : public train::Trainable {
 public:
  /// `source` is the vocoder that this one started from, or null.
  VocoderTask(model::SourceFilter& vocoder, const config::Recipe& recipe, std::vector<VocoderClip> clips,
              std::vector<VocoderClip> held_out, std::shared_ptr<const model::SourceFilter> source = nullptr);

  /// How many audio samples the whole stage reads.
  static double samples_read(const config::Recipe& recipe);

  std::vector<train::ParameterGroup> parameter_groups() override;
  std::vector<train::LossTerm> loss_terms() const override;
  train::Batch batch(const train::BatchKey& key) override;
  train::ForwardPass losses(const train::MicroBatch& part, const ops::ExecutionContext& context) override;
  train::Validation validate(const ops::ExecutionContext& context, bool dry_run) override;
  ops::StateDict save() const override;
  ops::StateDict save_to_share() const override;
  void load(const ops::StateDict& saved, const nlohmann::json& progress) override;
  bool changes_task(std::int64_t step) const override {
    return is_adversarial(step) != is_adversarial(step - 1);
  }
  int stage_at(std::int64_t step) const override { return is_adversarial(step) ? 1 : 0; }
  void finish_step(std::int64_t step, bool /*updated*/) override { step_ = step; }

 private:
  /// One training example, in CPU memory.
  struct Segment {
    Tensor mel, pitch;                // With the network's context.
    Tensor sound, pulses, noise;      // [samples]
    Tensor octaves, tracked, voiced;  // [subframes]; the last two are 0 or 1.
  };

  bool is_adversarial(std::int64_t step) const;
  Segment cut_segment(const VocoderClip& clip, bool predicted, std::uint64_t key) const;
  Tensor pitch_loss(const model::VocoderControls& controls, const Tensor& octaves, const Tensor& tracked,
                    const ops::ExecutionContext& context) const;
  Tensor voicing_loss(const Tensor& aperiodicity, const Tensor& voiced) const;

  model::SourceFilter& vocoder_;
  const config::Recipe& recipe_;
  std::vector<VocoderClip> clips_;
  std::vector<std::int64_t> clip_ends_;  // In frames, with the clips end to end.
  std::shared_ptr<const model::SourceFilter> source_;
  model::SourceFilter in_use_;  // The weights as last validated, with vocoder.source_share of the source's.
  VocoderValidator validator_;
  model::SpectralLoss spectral_loss_;
  std::optional<model::Discriminator> discriminator_;
  ops::Parameters training_only_;
  Tensor pitch_classifier_;
  Tensor pitch_classes_;  // In octaves.
  Tensor low_points_;     // Weights of the aperiodicity's points.
  Tensor high_points_;
  std::int64_t step_ = 0;
};

}  // namespace tacodca::tasks
