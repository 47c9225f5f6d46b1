#include "tasks/postnet_stage.h"

#include "config/schedule.h"
#include "io/progress.h"
#include "io/random.h"
#include "models/tacotron2/frame_discriminator.h"
#include "train/adam.h"

namespace tacodca::tasks {
namespace {

constexpr std::int64_t kSegments = 16;
constexpr std::int64_t kSegmentFrames = 32;

/// A step's segments, which the speakers share in turn.
struct Segments {
  Tensor speakers;  ///< [segments]
  SpeakerFrames
      frames;  ///< Each part has a first dimension of segments. Only `decoded` has the postnet's context.
};

Tensor random_rows(const Tensor& matrix, std::int64_t rows, std::uint64_t key) {
  const Tensor enough = matrix.size(0) < rows ? matrix.repeat({rows / matrix.size(0) + 1, 1}) : matrix;
  return enough.narrow(0, static_cast<std::int64_t>(key % (enough.size(0) - rows + 1)), rows);
}

Segments segments_at(std::int64_t step, std::span<const SpeakerFrames> speakers, int context,
                     std::uint64_t seed) {
  const std::int64_t rows = kSegmentFrames + 2 * std::int64_t{context};
  std::vector<std::int64_t> places;
  std::vector<Tensor> recorded, floors, decoded, anchors;
  for (std::int64_t index = step * kSegments; index < (step + 1) * kSegments; ++index) {
    const SpeakerFrames& speaker = speakers[places.emplace_back(index % std::ssize(speakers))];
    const std::uint64_t key = io::derive_key(seed, index);
    recorded.push_back(random_rows(speaker.recorded, kSegmentFrames, io::derive_key(key, 0)));
    floors.push_back(speaker.floor.unsqueeze(0));
    decoded.push_back(random_rows(speaker.decoded, rows, key));
    anchors.push_back(random_rows(speaker.anchor, rows, key).narrow(0, context, kSegmentFrames));
  }
  return {ops::upload(places, floors[0].device()),
          {at::stack(recorded), at::stack(floors), at::stack(decoded), at::stack(anchors)}};
}

/// What the discriminator is shown, in values of about 1: the bands as far as they are above their floor, so
/// that a voice learns neither noise nor a narrow band, and the pitch where it is voiced.
Tensor above_floor(const Tensor& frames, const Tensor& floor, const audio::MelSettings& settings) {
  const Tensor over = frames - floor;
  Tensor bands = at::softplus(settings.nepers_per_unit() * over.narrow(2, 0, settings.bands)) / 2 - 0.7;
  if (frames.size(2) == settings.bands) return bands;
  const Tensor voicing = frames.narrow(2, settings.bands + 1, 1).detach().clamp(0, 1);
  return at::cat({bands, 10 * over.narrow(2, settings.bands, 1) * voicing}, 2);
}

/// By least squares. The distance from the anchor keeps the words.
std::pair<Tensor, Tensor> losses_of(const model::Voice& voice, const model::FrameDiscriminator& discriminator,
                                    const Segments& segments) {
  constexpr double kAnchorWeight = 16;
  constexpr double kPitchAnchorWeight = 0.3;
  // A tracked pitch jitters. Copying that would make the voice rough, and hide a question's rise.
  constexpr double kJitterWeight = 30;
  const model::Tacotron2& model = voice.model;
  const SpeakerFrames& given = segments.frames;
  const ops::Pass pass = model.make_pass({}, /*training=*/false, {});
  ops::Ragged speech;
  while (speech.count() < kSegments) speech.append(given.decoded.size(1));
  const Tensor frames = model.postnet(given.decoded.flatten(0, 1), speech, pass)
                            .view_as(given.decoded)
                            .narrow(1, model.postnet_context_frames(), kSegmentFrames);
  const auto judge = [&](const Tensor& values) {
    return discriminator(above_floor(values, given.floor, voice.recipe.audio.mel), segments.speakers,
                         pass.context);
  };
  const Tensor fake = judge(model.denormalise(frames)), real = judge(given.recorded);
  const Tensor moved = frames - given.anchor;
  const Tensor pitch_moved = moved.slice(2, model.architecture().bands);
  const auto mean_square = [](const Tensor& values) { return values.square().sum(2).mean(); };
  return {(1 - fake).square().mean() + kAnchorWeight * moved.square().mean() +
              kPitchAnchorWeight * mean_square(pitch_moved) +
              kJitterWeight * mean_square(pitch_moved.diff(1, 1)),
          (1 - real).square().mean() + fake.square().mean()};
}

}  // namespace

bool train_postnet(model::Voice& voice, std::span<const SpeakerFrames> speakers,
                   const config::TrainSettings& train, const std::function<bool(std::int64_t)>& should_stop) {
  constexpr double kPostnetRate = 3e-3;
  constexpr double kDiscriminatorRate = 2e-3;
  constexpr double kAveragedSteps = 50;  // The contest circles around its goal, and the average lies nearer.
  std::vector<ops::NamedTensor> weights = voice.model.parameters().weights();
  std::erase_if(weights,
                [](const ops::NamedTensor& weight) { return ops::module_of(weight.name) != "postnet"; });
  const model::Architecture& shape = voice.model.architecture();
  const model::FrameDiscriminator discriminator(shape.bands + (shape.settings.pitch ? 1 : 0),
                                                static_cast<int>(speakers.size()), train.seed,
                                                voice.model.device());
  const train::AdamOptions options{.beta1 = 0.5, .beta2 = 0.99};
  train::Adam postnet_adam(weights, options),
      discriminator_adam(discriminator.parameters().weights(), options);
  const config::TrainSettings schedule{
      .steps = train.postnet_steps, .learning_rate = 1, .final_rate_fraction = 0.5};
  ops::StateDict average{weights};
  for (ops::NamedTensor& weight : average.tensors) weight.tensor = weight.tensor.detach().clone();

  io::ProgressBar bar("postnet", schedule.steps);
  for (std::int64_t step = 1; step <= schedule.steps; ++step, bar.advance()) {
    if (should_stop(step)) return false;
    const auto [postnet_loss, discriminator_loss] = losses_of(
        voice, discriminator, segments_at(step, speakers, voice.model.postnet_context_frames(), train.seed));
    postnet_loss.backward({}, /*retain_graph=*/true, /*create_graph=*/false, ops::tensors_of(weights));
    discriminator_loss.backward({}, /*retain_graph=*/false, /*create_graph=*/false,
                                ops::tensors_of(discriminator_adam.weights()));
    const Tensor skipped = ~(postnet_loss + discriminator_loss).isfinite();
    for (const auto& [adam, rate] :
         {std::pair(&postnet_adam, kPostnetRate), {&discriminator_adam, kDiscriminatorRate}}) {
      adam->step(skipped, rate * config::learning_rate_at(schedule, step), step);
      for (const ops::NamedTensor& weight : adam->weights()) weight.tensor.mutable_grad().reset();
    }
    for (const auto& [name, weight] : weights) average.find(name).lerp_(weight.detach(), 1 / kAveragedSteps);
  }
  average.require_finite();
  average.copy_to(weights);
  return true;
}

bool finish_postnet(const std::filesystem::path& file, at::Device device, const data::Dataset& dataset,
                    const config::TrainSettings& train,
                    const std::function<bool(std::int64_t)>& should_stop) {
  constexpr const char* kMark = "postnet_steps";
  ops::StateDict stored = ops::StateDict::read(file);
  if (stored.metadata.contains(kMark)) return true;
  model::Voice voice = model::voice_from(stored, device);
  if (!train_postnet(voice, frames_by_speaker(voice, dataset), train, should_stop)) return false;
  stored.tensors = model::to_file(voice).tensors;
  stored.metadata[kMark] = std::to_string(train.postnet_steps);
  stored.write(file);
  return true;
}

}  // namespace tacodca::tasks
