#include "tasks/acoustic_task.h"

#include <fmt/format.h>

#include <set>

#include "attention/metrics.h"
#include "audio/gaussians.h"
#include "config/schedule.h"
#include "data/speaker_names.h"
#include "io/builtin.h"
#include "io/error.h"
#include "io/random.h"
#include "models/tacotron2/attention_forcing.h"
#include "models/tacotron2/loss.h"
#include "tasks/acoustic_validation.h"
#include "tasks/questions.h"
#include "tasks/resume.h"
#include "tasks/saved_batch.h"
#include "train/soap.h"

namespace tacodca::tasks {
namespace {

using Examples = std::vector<data::Example>;

constexpr double kForcedAlignmentWeight = 0.1;
constexpr std::uint64_t kClipsPerQuestion = 6;

Examples longest_clips(const data::Dataset& dataset, const config::TrainSettings& train, int batch_size) {
  std::vector<const data::Utterance*> clips;
  clips.reserve(dataset.train.size());
  for (const data::Utterance& clip : dataset.train) clips.push_back(&clip);
  std::ranges::stable_sort(clips, std::greater{}, &data::Utterance::frames);
  Examples batch;
  for (const data::Utterance* clip : clips) {
    const bool over_cap =
        train.max_batch_frames > 0 && data::frame_count(batch) + clip->frames > train.max_batch_frames;
    if (std::ssize(batch) == batch_size || (over_cap && !batch.empty())) break;
    data::Example& example = batch.emplace_back(data::load_example(dataset, *clip, 0));
    // Any alignment takes as much memory as the true one, and so does any classifier of its size.
    if (train.attention_forcing > 0) {
      example.spoken_tokens = attention::straight_line(static_cast<int>(clip->tokens.size()), clip->frames);
      example.forces_attention = batch.size() % 2 == 0;
    }
    if (train.phone_loss > 0) {
      const std::size_t columns =
          data::ForcedAligner::kMaxPairs + 2 * dataset.frontend.symbols().names().size();
      example.phone_states.resize(clip->frames);
      example.classifier =
          std::make_shared<const std::vector<float>>(columns * (audio::kCepstralFeatures + 1));
    }
  }
  return batch;
}

std::vector<model::Speaker> speakers_for(const config::Recipe& recipe, const data::Dataset& dataset,
                                         const model::Voice* source) {
  std::set<std::string> names;
  for (const auto* clips : {&dataset.train, &dataset.held_out}) {
    for (const data::Utterance& clip : *clips) names.insert(clip.speaker);
  }
  for (const std::string& name : recipe.model.offered_speakers) {
    if (names.contains(name) || (source != nullptr && data::find_speaker(name, source->speaker_names())))
      continue;
    throw io::InputError(
        recipe.file,
        fmt::format(
            R"(model.offered_speakers has "{}", and the corpus has no such speaker; `tacodca check` lists them)",
            name));
  }
  std::vector<model::Speaker> speakers;
  if (!recipe.model.multi_speaker || names == std::set<std::string>{""}) {
    if (source != nullptr && (!source->speakers.empty() || recipe.train.rehearsal > 0))
      speakers.emplace_back();  // Its other weights expect a row, or rehearsal needs one.
    return speakers;
  }
  // The base voice's speakers were only a means to train it.
  if (source != nullptr && !source->speaker_names().empty() && !io::is_builtin(recipe.train.from))
    speakers = source->speakers;
  const std::vector<std::string> known =
      speakers.empty() ? std::vector<std::string>() : source->speaker_names();
  for (const std::string& name : names) {
    // The source's row takes the corpus's name, which it may have had shortened. Only one speaker gets it.
    const std::optional<int> row = data::find_speaker(name, known);
    if (row && !names.contains(speakers[*row].name)) speakers[*row].name = name;
    if (!row || speakers[*row].name != name) speakers.push_back({name});
  }
  return speakers;
}

}  // namespace

AcousticTask::AcousticTask(model::Voice& voice, const data::Dataset& dataset, Rehearsal rehearsal)
    : voice_(voice), dataset_(dataset), rehearsal_(std::move(rehearsal)) {
  if (rehearsal_.speakers.defined()) voice_.model.set_rehearsed_speakers(rehearsal_.speakers);
}

std::vector<train::ParameterGroup> AcousticTask::parameter_groups() {
  const std::vector<ops::NamedTensor>& weights = voice_.model.parameters().weights();
  bool any_learns = false;
  for (const ops::NamedTensor& weight : weights) {
    const bool learns = std::ranges::none_of(settings().freeze, [&](const std::string& part) {
      return part == ops::module_of(weight.name) || "encoder." + part == weight.name;
    });
    weight.tensor.set_requires_grad(learns);
    any_learns |= learns;
  }
  if (!any_learns)
    throw io::InputError(voice_.recipe.file, "train.freeze leaves nothing to train; take a part out of it");
  return {{train::make_optimizer(settings().optimizer, weights, {.weight_decay = settings().weight_decay}),
           [this](std::int64_t step) { return config::learning_rate_at(settings(), step); }}};
}

train::Batch AcousticTask::batch(const train::BatchKey& key) {
  const std::tuple wanted(key.seed, key.rank, key.ranks);
  if (!loader_ || wanted != loader_key_)
    loader_.emplace(dataset_, settings(), key.seed, data::Shard{key.rank, key.ranks});
  loader_key_ = wanted;
  Examples examples = loader_->batch(key.step - 1);
  for (data::Example& example : examples) {
    if (settings().rehearsal > 0 && example.dropout_seed % kClipsPerQuestion == 0)
      turn_into_question(example, voice_.frontend.symbols(), voice_.recipe.audio.mel.frames_per_second());
  }
  for (int index = 0; index < settings().rehearsal && !rehearsal_.examples.empty(); ++index) {
    if (!data::Shard{key.rank, key.ranks}.has(index)) continue;
    const std::int64_t turn = (key.step - 1) * settings().rehearsal + index;
    examples.push_back(rehearsal_.examples[turn % rehearsal_.examples.size()]);
    examples.back().dropout_seed = io::derive_key(key.seed, turn);
  }
  return batch_of(std::move(examples), key.step);
}

train::Batch AcousticTask::batch_of(Examples examples, std::int64_t step) const {
  const config::Stage& stage = settings().gradual[stage_at(step)];
  const auto scope = model::LossScope::of(examples, stage.r);
  train::Batch batch{.totals = {{"frames", scope.frames}, {"decoder_steps", scope.steps}},
                     .schedule = {{"r", stage.r}, {"batch_size", stage.batch_size}},
                     .stage = stage_at(step),
                     .micro_batches = settings().accumulate};
  for (const data::Example& example : examples) batch.names.push_back(example.id);
  batch.examples = std::move(examples);
  return batch;
}

train::ForwardPass AcousticTask::losses(const train::MicroBatch& part, const ops::ExecutionContext& context) {
  const data::Batch examples = data::Batch(std::any_cast<const Examples&>(part.batch.examples))
                                   .subspan(part.begin, part.end - part.begin);
  ops::Pass pass = voice_.model.make_pass(examples, /*training=*/true, context);
  pass.frozen_statistics = settings().freeze_batch_norm;
  const model::Prediction prediction =
      voice_.model.teacher_force(examples, settings().gradual[part.batch.stage].r, pass);
  const model::LossScope scope{std::llround(part.totals.at("frames")),
                               std::llround(part.totals.at("decoder_steps"))};
  model::Losses losses =
      model::compute_losses(prediction, scope, settings().guided_attention, settings().cepstral_weight);
  if (settings().attention_forcing > 0 && !examples.front().spoken_tokens.empty()) {
    losses.alignment = losses.alignment + model::distance_from_spoken(prediction.decoded, examples).sum() *
                                              (kForcedAlignmentWeight / static_cast<double>(scope.steps));
  }
  if (examples.front().classifier) {
    const Tensor mels = voice_.model.log_mels(prediction.after_postnet);
    losses.alignment = losses.alignment + model::phone_error(mels, prediction.speech, examples) *
                                              (settings().phone_loss / static_cast<double>(scope.frames));
  }

  train::ForwardPass forward{{{"mel", losses.mel}, {"stop", losses.stop}, {"alignment", losses.alignment}},
                             {{"the mel targets", prediction.targets},
                              {"encoder", prediction.encoded.values},
                              {"attention", prediction.decoded.alignments},
                              {"the decoder", prediction.decoded.frames},
                              {"stop", prediction.decoded.stop_logits},
                              {"postnet", prediction.after_postnet}}};
  if (prediction.coarse) forward.outputs.push_back({"coarse_decoder", prediction.coarse->frames});
  return forward;
}

train::Validation AcousticTask::validate(const ops::ExecutionContext& context, bool dry_run) {
  const std::filesystem::path& times = voice_.recipe.data.reference_times;
  const eval::Evaluation evaluation =
      dry_run ? eval::evaluate(voice_, dataset_, eval::evaluation_clips(dataset_).first(1), times, context)
              : eval::evaluate_held_out(voice_, dataset_, times, context);
  Examples sentences = new_sentences();
  if (dry_run) sentences.resize(1);
  train::Validation validation = judge_validation(
      voice_, dataset_, evaluation, eval::read_sentences(voice_, sentences, context), has_aligned_);
  add_media(validation, voice_, dataset_, evaluation,
            speak_samples(voice_, evaluation, context, /*warn=*/dry_run));
  if (dry_run) return validation;
  scores_ = evaluation.scores;
  unfit_ = validation.record["unfit"];
  has_aligned_ |= eval::aligned(evaluation.scores);
  return validation;
}

Examples AcousticTask::new_sentences() const {
  if (rehearsal_.held_out.empty()) return eval::spliced_sentences(dataset_);
  Examples sentences = rehearsal_.held_out;
  const std::vector<int> speakers = voice_.offered_rows();
  for (std::size_t index = 0; index < sentences.size(); ++index)
    sentences[index].conditioning.speaker = speakers[index % speakers.size()];
  return sentences;
}

ops::StateDict AcousticTask::with_verdict(ops::StateDict file) const {
  if (!unfit_.empty()) file.metadata["unfit"] = unfit_;
  return file;
}

nlohmann::json AcousticTask::progress() const {
  return {{"has_aligned", has_aligned_},
          {"train_clips", dataset_.train.size()},
          {"corpus", corpus_checksum(dataset_)}};
}

void AcousticTask::load(const ops::StateDict& saved, const nlohmann::json& progress) {
  saved.copy_to(voice_.model.parameters().all());
  voice_.r = std::stoi(saved.metadata.at("r"));
  voice_.step = train::step_of(saved);
  has_aligned_ = progress.at("has_aligned");
  scores_.reset();
  unfit_.clear();
}

std::vector<Tensor> AcousticTask::running_statistics() const {
  std::vector<Tensor> moving;
  for (const auto& [name, tensor] : voice_.model.parameters().statistics()) {
    if (!settings().freeze_batch_norm && !name.starts_with("mel.")) moving.push_back(tensor);
  }
  return moving;
}

int AcousticTask::stage_at(std::int64_t step) const { return config::stage_index_at(settings(), step - 1); }

bool AcousticTask::changes_task(std::int64_t step) const { return r_at(step) != voice_.r; }

void AcousticTask::finish_step(std::int64_t step, bool updated) {
  voice_.step = step;
  unfit_.clear();
  if (updated) voice_.r = r_at(step);
}

std::vector<train::Batch> AcousticTask::largest_batches(std::int64_t step, int ranks) {
  std::vector<config::Stage> stages(settings().gradual.begin() + stage_at(step),
                                    settings().gradual.begin() + stage_at(settings().steps) + 1);
  std::ranges::sort(stages, {},
                    [](const config::Stage& stage) { return std::pair(stage.r, -stage.batch_size); });
  std::vector<train::Batch> batches;
  for (const config::Stage& stage : stages) {
    Examples clips = longest_clips(dataset_, settings(), stage.batch_size);
    clips.resize((clips.size() + ranks - 1) / ranks);
    std::ranges::reverse(clips);
    batches.push_back(batch_of(std::move(clips), stage.first_step + 1));
  }
  return batches;
}

bool AcousticTask::save_batch(const train::Batch& batch, ops::StateDict& checkpoint) const {
  write_examples(std::any_cast<const Examples&>(batch.examples), checkpoint);
  if (rehearsal_.speakers.defined()) checkpoint.tensors.push_back({kRehearsedSpeakers, rehearsal_.speakers});
  return true;
}

void measure_pace(model::Voice& voice, const data::Dataset& dataset) {
  const auto measure = [&](double& pace, const std::string* speaker) {
    double frames = 0;
    double tokens = 0;
    for (const data::Utterance& clip : dataset.train) {
      if (speaker != nullptr && !speaker->empty() && clip.speaker != *speaker) continue;
      frames += clip.frames;
      tokens += static_cast<double>(clip.tokens.size());
    }
    if (tokens > 0) pace = frames / tokens;
  };
  measure(voice.frames_per_token, nullptr);
  for (model::Speaker& speaker : voice.speakers) measure(speaker.frames_per_token, &speaker.name);
}

model::Voice untrained_voice(const config::Recipe& recipe, const data::Dataset& dataset, at::Device device,
                             const model::Voice* source) {
  std::vector<model::Speaker> speakers = speakers_for(recipe, dataset, source);
  // The source's stop layer reads its whole projection, even the frames that a lower r leaves out.
  const int max_r =
      std::max(config::max_r(recipe.train), source != nullptr ? source->model.architecture().max_r : 1);
  const model::Architecture architecture{recipe.model,           dataset.frontend.symbols().size(),
                                         recipe.audio.mel.bands, max_r,
                                         recipe.train.ddc_r,     static_cast<int>(speakers.size())};
  model::Voice voice{recipe, dataset.frontend, model::Tacotron2(architecture, recipe.train.seed, device),
                     config::stage_at(recipe.train, 0).r};
  voice.speakers = std::move(speakers);
  voice.model.set_mel_statistics(dataset.mel_mean, dataset.mel_deviation);
  measure_pace(voice, dataset);
  return voice;
}

train::State make_state(train::Trainable& task, const config::Recipe& recipe, at::Device device) {
  const config::TrainSettings& settings = recipe.train;
  return {task,
          {.device = device,
           .kernels = settings.kernels == "reference" ? ops::Kernels::kReference : ops::Kernels::kFused,
           .precision = ops::choose_precision(settings.precision, device),
           .cuda_graphs = settings.cuda_graphs},
          {.spike_limit = settings.spike_limit, .clip_norm = settings.clip_norm}};
}

train::TrainerOptions trainer_options(const config::TrainSettings& settings) {
  return {.steps = settings.steps,
          .seed = static_cast<std::uint64_t>(settings.seed),
          .validate_every_steps = settings.eval_every_steps,
          .checkpoint_every_steps = settings.checkpoint_every_steps,
          .keep_checkpoints = settings.keep_checkpoints,
          .max_rollbacks = settings.max_rollbacks};
}

}  // namespace tacodca::tasks
