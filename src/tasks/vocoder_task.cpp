#include "tasks/vocoder_task.h"

#include "audio/excitation.h"
#include "config/schedule.h"
#include "data/loader.h"
#include "io/random.h"
#include "ops/device.h"
#include "ops/matmul.h"
#include "train/soap.h"
#include "train/state.h"

namespace tacodca::tasks {
namespace {

constexpr double kSegmentSeconds = 0.58;
constexpr int kPitchClasses = 97;  // Half a semitone apart.
constexpr double kDiscriminatorRate = 1e-3;

int segment_frames(const audio::MelSettings& settings) {
  return std::max(8, static_cast<int>(kSegmentSeconds * settings.frames_per_second()));
}

ops::StateDict file_of(const model::SourceFilter& vocoder) {
  ops::StateDict file{.metadata = {{"format", "tacodca-source-filter"}}};
  vocoder.save(file);
  return file;
}

}  // namespace

VocoderTask::VocoderTask(model::SourceFilter& vocoder, const config::Recipe& recipe,
                         std::vector<VocoderClip> clips, std::vector<VocoderClip> held_out,
                         std::shared_ptr<const model::SourceFilter> source)
    : vocoder_(vocoder),
      recipe_(recipe),
      clips_(std::move(clips)),
      source_(std::move(source)),
      in_use_(vocoder.settings(), vocoder.shape(), 0, vocoder.parameters().device()),
      validator_(in_use_, std::move(held_out)),
      spectral_loss_(vocoder.settings().sample_rate, vocoder.parameters().device()),
      training_only_(recipe.train.seed, vocoder.parameters().device()) {
  for (const VocoderClip& clip : clips_)
    clip_ends_.push_back((clip_ends_.empty() ? 0 : clip_ends_.back()) + clip.mel.frames);
  const at::Device device = training_only_.device();
  if (recipe.vocoder.adversarial_steps > 0)
    discriminator_.emplace(vocoder.settings().sample_rate, recipe.train.seed, device);
  const int dim = vocoder.shape().dim;
  pitch_classifier_ = training_only_.uniform(
      "pitch_classifier.weight", {vocoder.filter().subframes() * kPitchClasses, dim}, 0.1 / std::sqrt(dim));
  pitch_classes_ =
      at::linspace(std::log2(audio::kMinPitchHz), std::log2(audio::kMaxPitchHz), kPitchClasses).to(device);
  const Tensor& hz = vocoder.filter().aperiodicity_hz();
  low_points_ = (1 - hz / 2000).clamp(0, 1).to(device);
  high_points_ = ((hz - 500) / 1000).clamp(0, 1).to(device);
}

double VocoderTask::samples_read(const config::Recipe& recipe) {
  return static_cast<double>(config::vocoder_steps(recipe)) * recipe.vocoder.batch_size *
         segment_frames(recipe.audio.mel) * recipe.audio.mel.hop_size;
}

std::vector<train::ParameterGroup> VocoderTask::parameter_groups() {
  std::vector<ops::NamedTensor> weights = vocoder_.parameters().weights();
  std::ranges::copy(training_only_.weights(), std::back_inserter(weights));
  const config::TrainSettings schedule{.steps = config::vocoder_steps(recipe_),
                                       .learning_rate = recipe_.vocoder.learning_rate,
                                       .final_rate_fraction = 0.02};
  std::vector<train::ParameterGroup> groups{
      {train::make_optimizer(recipe_.train.optimizer, weights, {.weight_decay = 0.01, .beta2 = 0.99}),
       [schedule](std::int64_t step) { return config::learning_rate_at(schedule, step); }}};
  if (!discriminator_) return groups;
  groups.push_back(
      {train::make_optimizer("adam", discriminator_->parameters().weights(), {.beta1 = 0.8, .beta2 = 0.99}),
       [](std::int64_t) { return kDiscriminatorRate; }});
  return groups;
}

std::vector<train::LossTerm> VocoderTask::loss_terms() const {
  if (!discriminator_) return {{"spectral"}, {"phase"}, {"pitch"}, {"voicing"}};
  return {{"spectral", 0}, {"phase", 0},       {"pitch", 0},
          {"voicing", 0},  {"adversarial", 0}, {"discriminator", 1}};
}

bool VocoderTask::is_adversarial(std::int64_t step) const {
  return discriminator_ && step > config::vocoder_steps(recipe_) - recipe_.vocoder.adversarial_steps;
}

train::Batch VocoderTask::batch(const train::BatchKey& key) {
  const std::uint64_t step_key = io::derive_key(key.seed, key.step);
  train::Batch batch{.stage = stage_at(key.step)};
  std::vector<Segment> segments;
  for (int index = 0; index < recipe_.vocoder.batch_size; ++index) {
    if (!data::Shard{key.rank, key.ranks}.has(index)) continue;
    const std::uint64_t own_key = io::derive_key(step_key, index);
    const auto frame = static_cast<std::int64_t>(own_key % clip_ends_.back());
    const VocoderClip& clip = clips_[std::ranges::upper_bound(clip_ends_, frame) - clip_ends_.begin()];
    segments.push_back(cut_segment(clip, /*predicted=*/(key.step + index) % 2 == 0, own_key));
    batch.names.push_back(clip.utterance->id);
  }
  batch.totals["frames"] = static_cast<double>(segments.size()) * segment_frames(vocoder_.settings());
  batch.examples = std::move(segments);
  return batch;
}

/// A clip that is shorter than a segment is followed by silence.
VocoderTask::Segment VocoderTask::cut_segment(const VocoderClip& clip, bool predicted,
                                              std::uint64_t key) const {
  const audio::MelSettings& settings = vocoder_.settings();
  const int frames = segment_frames(settings);
  const int context = vocoder_.context_frames();
  const auto first = static_cast<int>(io::derive_key(key, 0) % (std::max(0, clip.mel.frames - frames) + 1));
  const std::int64_t start = std::int64_t{first} * settings.hop_size - model::lead_samples(settings);
  const int count = frames * settings.hop_size;

  std::vector<float> sound(count);
  std::vector<float> hz(count);
  const auto periods_at = [&](std::int64_t place) {
    return clip.phase.at(static_cast<double>(place) / settings.sample_rate);
  };
  double periods = periods_at(start - 1);
  audio::PulseTrain pulse_train(settings.sample_rate, periods);
  for (int index = 0; index < count; ++index) {
    const std::int64_t place = start + index;
    if (place >= 0 && place < std::ssize(clip.wave.samples)) sound[index] = clip.wave.samples[place];
    const double before = std::exchange(periods, periods_at(place));
    hz[index] = static_cast<float>((periods - before) * settings.sample_rate);
  }
  std::vector<float> pulses(count);
  std::vector<float> noise(count);
  pulse_train.generate(hz, pulses);
  audio::white_noise(key, 0, noise);

  const int subframes = vocoder_.filter().subframes();
  std::vector<float> octaves, tracked, voiced;
  for (int index = 0; index < frames * subframes; ++index) {
    const double seconds =
        (static_cast<double>(start) + (index + 0.5) * settings.hop_size / subframes) / settings.sample_rate;
    const int frame = first + index / subframes;
    const bool inside = frame < clip.mel.frames;
    octaves.push_back(std::log2(clip.pitch.hz_at(seconds)));
    tracked.push_back(inside && clip.pitch.voiced_at(seconds) ? 1 : 0);
    voiced.push_back(inside && clip.sonorant[frame] ? 1 : tracked.back());
  }

  const audio::Spectrogram& given = predicted ? clip.predicted_mel : clip.mel;
  const Tensor mel = model::frames_of(given, first - context, first + frames + context);
  if (clip.mel.frames < frames) mel.slice(0, context + clip.mel.frames).fill_(-100);
  // One segment in four goes without its pitch, as a mel from a file does.
  const bool has_pitch = vocoder_.shape().reads_pitch && io::derive_key(key, 1) % 4 != 0;
  return {mel,
          model::pitch_of(given, first - context, first + frames + context) * (has_pitch ? 1 : 0),
          at::tensor(sound),
          at::tensor(pulses),
          at::tensor(noise),
          at::tensor(octaves),
          at::tensor(tracked),
          at::tensor(voiced)};
}

train::ForwardPass VocoderTask::losses(const train::MicroBatch& part, const ops::ExecutionContext& context) {
  const std::span segments = std::span(std::any_cast<const std::vector<Segment>&>(part.batch.examples))
                                 .subspan(part.begin, part.end - part.begin);
  const auto stacked = [&](Tensor Segment::* field) {
    std::vector<Tensor> rows;
    for (const Segment& segment : segments) rows.push_back(segment.*field);
    return ops::upload(at::stack(rows), context.device);
  };
  const Tensor mel = stacked(&Segment::mel);
  const model::VocoderControls controls = vocoder_.predict(mel, context, stacked(&Segment::pitch));
  const Tensor sound =
      vocoder_.filter()(controls.filter, stacked(&Segment::pulses), stacked(&Segment::noise), context);
  // The first and the last frame lack their neighbours' sound.
  const int hop = vocoder_.settings().hop_size;
  const Tensor heard = sound.slice(1, hop, -hop / 2);
  const Tensor recorded = stacked(&Segment::sound).slice(1, hop, -hop / 2);
  const model::SpectralDistances distances = spectral_loss_(heard, recorded);
  const double share =
      static_cast<double>(segments.size()) * segment_frames(vocoder_.settings()) / part.totals.at("frames");
  const Tensor zero = sound.new_zeros({});
  const model::AdversarialLosses contest =
      part.batch.stage == 1 ? (*discriminator_)(heard, recorded) : model::AdversarialLosses{zero, zero};
  return {{{"spectral", share * distances.magnitude},
           {"phase", share * 0.5 * distances.phase},
           {"pitch",
            share * pitch_loss(controls, stacked(&Segment::octaves), stacked(&Segment::tracked), context)},
           {"voicing", share * voicing_loss(controls.filter.aperiodicity, stacked(&Segment::voiced))},
           {"adversarial", share * contest.generator},
           {"discriminator", share * contest.discriminator}},
          {{"the mel", mel}, {"the vocoder's network", controls.hidden}, {"the vocoder's filter", sound}}};
}

/// The distance in octaves, and the cross-entropy of a classifier that only training uses: it teaches the
/// network to read harmonics in far fewer steps than the distance does. Pitch that was bridged counts little.
Tensor VocoderTask::pitch_loss(const model::VocoderControls& controls, const Tensor& octaves,
                               const Tensor& tracked, const ops::ExecutionContext& context) const {
  constexpr double kBlurOctaves = 0.03;
  const Tensor logits = 3 * ops::linear(controls.hidden.flatten(0, 1), pitch_classifier_, context)
                                .view({octaves.size(0), octaves.size(1), kPitchClasses});
  const Tensor wanted =
      (-0.5 * ((pitch_classes_ - octaves.unsqueeze(2)) / kBlurOctaves).square()).clamp_min(-30).softmax(2);
  const Tensor cross_entropy = -(wanted * logits.log_softmax(2)).sum(2);
  return ((0.3 * (controls.octaves - octaves).abs() + 0.09 * cross_entropy) * (tracked + 0.1)).mean();
}

/// Spectra hardly tell pulses from noise, so this keeps noise out of the low band of voiced sounds, and
/// pulses out of the high band of the others.
Tensor VocoderTask::voicing_loss(const Tensor& aperiodicity, const Tensor& voiced) const {
  const Tensor is_voiced = voiced.unsqueeze(2);
  return 0.05 * (at::softplus(aperiodicity + 2) * low_points_ * is_voiced +
                 at::softplus(-aperiodicity) * high_points_ * (1 - is_voiced))
                    .mean();
}

train::Validation VocoderTask::validate(const ops::ExecutionContext& /*context*/, bool dry_run) {
  const at::NoGradGuard no_grad;
  const std::vector<ops::NamedTensor> weights = in_use_.parameters().all();
  ops::StateDict{vocoder_.parameters().all()}.copy_to(weights);
  if (source_) {
    const ops::StateDict source{source_->parameters().all()};
    for (const auto& [name, weight] : weights) weight.lerp_(source.find(name), recipe_.vocoder.source_share);
  }
  train::Validation validation = validator_(step_, dry_run);
  // The adversarial stage raises the distances, so a vocoder from before it is handicapped.
  constexpr double kBeforeAdversary = 1.5;
  if (validation.cost && discriminator_ && !is_adversarial(step_)) *validation.cost *= kBeforeAdversary;
  return validation;
}

ops::StateDict VocoderTask::save() const { return file_of(vocoder_); }
ops::StateDict VocoderTask::save_to_share() const { return file_of(in_use_); }

void VocoderTask::load(const ops::StateDict& saved, const nlohmann::json& /*progress*/) {
  saved.copy_to(vocoder_.parameters().all());
  step_ = train::step_of(saved);
}

}  // namespace tacodca::tasks
