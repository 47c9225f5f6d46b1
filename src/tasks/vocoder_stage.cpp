#include "tasks/vocoder_stage.h"

#include "config/schedule.h"
#include "data/loader.h"
#include "eval/evaluate.h"
#include "io/console.h"
#include "report/page.h"
#include "tasks/acoustic_task.h"
#include "tasks/bandwidth_extension.h"
#include "tasks/vocoder_task.h"
#include "train/trainer.h"

namespace tacodca::tasks {
namespace {

constexpr double kMaxSamples = 1 << 27;  // Every rank holds them, in under 1 GB with their mels.
constexpr std::int64_t kValidationSeconds = 40;

bool have_one_shape(const model::SourceFilter& first, const model::SourceFilter& second) {
  return first.settings() == second.settings() && first.shape().dim == second.shape().dim &&
         first.shape().layers == second.shape().layers &&
         first.shape().reads_pitch == second.shape().reads_pitch;
}

/// The vocoder that the run took from train.from. Null if it has none, or one of another size.
std::shared_ptr<const model::SourceFilter> source_for(const model::SourceFilter& vocoder,
                                                      const io::RunLayout& run) {
  if (!std::filesystem::exists(run.source_vocoder())) return nullptr;
  auto source = model::SourceFilter::load(run.source_vocoder(), vocoder.parameters().device());
  return source && have_one_shape(*source, vocoder) ? source : nullptr;
}

/// Gives the vocoder its first weights, and says where they came from.
std::string initialize(const model::SourceFilter& vocoder, const data::Dataset& dataset,
                       const model::SourceFilter* source, const io::RunLayout& run) {
  vocoder.set_mel_statistics(dataset.mel_mean, dataset.mel_deviation);
  if (source == nullptr) {
    return std::filesystem::exists(run.source_vocoder()) ? "from scratch, as the source's is of another size"
                                                         : "from scratch";
  }
  ops::StateDict{source->parameters().all()}.copy_to(vocoder.parameters().all());
  return "from the source's";
}

std::string check_resume(const model::SourceFilter& vocoder, const ops::StateDict& checkpoint) {
  const auto trained = model::SourceFilter::load(checkpoint.source);
  if (trained && (trained->shape().adversarial_steps > 0) != (vocoder.shape().adversarial_steps > 0)) {
    throw io::InputError(checkpoint.source.parent_path().parent_path(),
                         "a vocoder that has begun cannot gain or lose its discriminator; change "
                         "vocoder.adversarial_steps back, or remove the folder");
  }
  if (trained && have_one_shape(*trained, vocoder))
    return fmt::format("from step {}", train::step_of(checkpoint));
  throw io::InputError(checkpoint.source.parent_path().parent_path(),
                       "this vocoder was begun with another vocoder.dim, vocoder.layers or "
                       "vocoder.reads_pitch; change them back, or remove the folder");
}

}  // namespace

void keep_source_vocoder(const TrainOptions& options) {
  const auto source = model::SourceFilter::load(options.from);
  if (!source) return;
  ops::StateDict file;
  source->save(file);
  file.write(io::RunLayout{options.folder}.source_vocoder());
}

VocoderResult train_vocoder(const config::Recipe& recipe, const data::Dataset& dataset,
                            const TrainOptions& options, std::int64_t steps_before,
                            const distributed::Group& group) {
  const config::TrainSettings& settings = recipe.train;
  const std::int64_t steps = config::vocoder_steps(recipe);
  const at::Device device = ops::open_device(options.device);
  const io::RunLayout run{options.folder};
  train::RunFolder folder(run.vocoder().folder);
  model::SourceFilter vocoder(recipe.audio.mel, recipe.vocoder, settings.seed, device);

  std::optional<ops::StateDict> checkpoint;
  std::optional<VocoderTask> task;
  group.main_first([&] {
    if (group.is_main()) folder.claim(options.resume, std::min(settings.checkpoint_every_steps, steps));
    checkpoint = folder.newest_checkpoint();
    const auto source = source_for(vocoder, run);
    const std::string start =
        checkpoint ? check_resume(vocoder, *checkpoint) : initialize(vocoder, dataset, source.get(), run);
    const bool is_done = checkpoint && train::step_of(*checkpoint) >= steps;
    if (group.is_main() && !is_done) io::log("training the vocoder to step {}, {}\n", steps, start);
    const model::Voice voice = model::load_voice(options.folder, device);
    const auto load = [&](const std::vector<const data::Utterance*>& utterances, double samples,
                          bool show_progress) {
      return load_vocoder_clips(voice, dataset, utterances, is_done ? 0 : std::llround(samples),
                                options.threads, show_progress);
    };
    std::vector<const data::Utterance*> held_out;
    for (const data::Utterance& clip : eval::evaluation_clips(dataset)) held_out.push_back(&clip);
    std::vector<VocoderClip> clips =
        load(data::epoch_clips(dataset), std::min(kMaxSamples, VocoderTask::samples_read(recipe)),
             group.is_main());
    if (source) extend_bandwidth(clips, voice, dataset, *source);
    task.emplace(vocoder, recipe, std::move(clips),
                 load(held_out, kValidationSeconds * recipe.audio.mel.sample_rate, false), source);
  });

  train::State state = make_state(*task, recipe, device);
  if (!device.is_cpu()) state.context.kernels = ops::Kernels::kReference;  // It has no scan to fuse there.
  train::TrainerOptions how = trainer_options(settings);
  how.label = "vocoder";
  how.steps = steps;
  how.should_stop = [&](std::int64_t step) { return options.should_stop(steps_before + step); };
  how.on_publish = [&] { report::write_report(std::array{run.folder}, run.report()); };
  train::Trainer trainer(state, folder, std::move(how), group);
  group.main_first([&] { trainer.prepare(std::exchange(checkpoint, std::nullopt)); });
  VocoderResult result{trainer.train(), std::filesystem::exists(folder.layout().best_voice())};
  constexpr std::string_view kRateKey = "train.learning_rate";
  if (const std::size_t place = result.diagnosis.find(kRateKey); place != std::string::npos)
    result.diagnosis =
        "the vocoder's " + result.diagnosis.replace(place, kRateKey.size(), "vocoder.learning_rate");
  return result;
}

}  // namespace tacodca::tasks
