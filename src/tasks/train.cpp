#include "tasks/train.h"

#include "check/check.h"
#include "config/schedule.h"
#include "config/write.h"
#include "data/pieces.h"
#include "io/builtin.h"
#include "io/console.h"
#include "io/file.h"
#include "ops/runtime.h"
#include "report/page.h"
#include "tasks/acoustic_task.h"
#include "tasks/outcome.h"
#include "tasks/postnet_stage.h"
#include "tasks/resume.h"
#include "tasks/speaker_match.h"
#include "tasks/vocoder_stage.h"
#include "tasks/warm_start.h"
#include "train/trainer.h"

namespace tacodca::tasks {
namespace {

/// "fused" only if the attention has a fused scan, where most of the time goes.
const char* kernels_in_use(const train::State& state, const model::Voice& voice) {
  return ops::name_of(voice.model.decoder().attention().has_fused_scan() ? state.context.kernels
                                                                         : ops::Kernels::kReference);
}

/// A line that names the size, the device, the precision and the kernels.
std::string describe_setup(const train::State& state, const model::Voice& voice, int ranks) {
  std::int64_t weights = 0;
  for (const ops::NamedTensor& weight : state.weights()) weights += weight.tensor.numel();
  const ops::ExecutionContext& context = state.context;
  const bool on_cpu = context.device.is_cpu();
  const bool emulated = on_cpu && context.precision != amp::Precision::kFp32 &&
                        !context.matmul_precision().native_bf16(*context.cpu);
  const char* gpu_kernels = context.fused() && context.cuda_graphs ? "CUDA graphs" : "no graphs";
  const char* link =
      on_cpu || distributed::has_nccl() ? "" : " (without NCCL, so gradients pass through the host)";
  return fmt::format("{:.1f} M weights; device {}, {}{} threads; precision {}{}; {} kernels ({})\n",
                     static_cast<double>(weights) / 1e6, ops::describe_device(context.device.str()),
                     ranks > 1 ? fmt::format("{} ranks{} of ", ranks, link) : "", at::get_num_threads(),
                     amp::name_of(context.precision),
                     emulated ? " (rounded to 16 bits, multiplied in FP32)" : "",
                     kernels_in_use(state, voice), on_cpu ? context.cpu->name : gpu_kernels);
}

/// Writes the recipe with every key resolved. A recipe.toml that a person put in the run's folder is left
/// alone.
void keep_recipe(const config::Recipe& recipe, const io::RunLayout& run) {
  constexpr std::string_view kHeading =
      "# Every key of this run, as it was resolved. Training writes this file again.\n";
  std::filesystem::path file = run.recipe();
  if (std::filesystem::exists(file) && !io::read_file(file, config::kMaxRecipeBytes).starts_with(kHeading))
    file.replace_extension(".resolved.toml");
  io::write_file_atomically(
      file, fmt::format("{}version = {}\n{}", kHeading, config::kRecipeVersion,
                        config::recipe_text(recipe, {}, [](std::string_view) { return ""; })));
}

/// A recipe's corpus and voice, and the stages that train it.
class Run {
 public:
  Run(config::Recipe recipe, const TrainOptions& options, const distributed::Group& group)
      : recipe_(std::move(recipe)), options_(options), group_(group), folder_(options.folder) {}

  TrainResult train() {
    device_ = ops::open_device(options_.device);
    if (options_.vocoder_only) return train_vocoder_only();
    std::optional<ops::StateDict> checkpoint;
    group_.main_first([&] { checkpoint = open(); });
    dataset_.speakers = voice_->speaker_names();
    if (recipe_.model.multi_speaker && dataset_.speakers.empty())
      tell("warning: the corpus names no speakers, so despite model.multi_speaker the voice has one\n");
    TrainResult result = train_acoustic_model(std::move(checkpoint));
    if (result.stop_reason == train::StopReason::kFinished) judge(result);
    const auto goes_on = [&] {
      return result.stop_reason == train::StopReason::kFinished && !result.is_unfit;
    };
    if (goes_on()) add_vocoder(result, result.step);
    // The vocoder learns first, or it would learn to undo what the postnet adds.
    if (goes_on()) add_postnet_stage(result);
    const bool has_ended = result.stop_reason == train::StopReason::kFinished ||
                           result.stop_reason == train::StopReason::kGaveUp;
    if (has_ended && group_.is_main() && !config::is_trial_run(recipe_.train)) {
      record_outcome(folder_.layout(), dataset_, result.step);
      write_report();
    }
    return result;
  }

 private:
  void judge(TrainResult& result) const {
    if (config::is_trial_run(recipe_.train)) return;
    const std::string unfit = group_.is_main() ? unfitness_of(options_.folder) : "";
    result.is_unfit = group_.any(!unfit.empty());
    if (!result.is_unfit) return;
    result.diagnosis = fmt::format(
        "the voice is not fit to use: {}. The run is kept in {}{}", unfit, options_.folder.string(),
        config::vocoder_steps(recipe_) > 0 ? ", and no vocoder was trained for it" : "");
  }

  void add_postnet_stage(TrainResult& result) const {
    if (!config::has_postnet_stage(recipe_)) return;
    const std::filesystem::path best = folder_.layout().best_voice();
    const std::int64_t steps_before = result.step + config::vocoder_steps(recipe_);
    bool has_stopped = false;
    group_.main_first([&] {
      if (!group_.is_main() || !std::filesystem::exists(best)) return;
      has_stopped = !finish_postnet(best, device_, dataset_, recipe_.train, [&](std::int64_t step) {
        return options_.should_stop(steps_before + step);
      });
    });
    if (group_.any(has_stopped)) result.stop_reason = train::StopReason::kStopped;
  }

  void add_vocoder(TrainResult& result, std::int64_t steps_before) {
    if (config::vocoder_steps(recipe_) == 0) return;
    if (steps_before > 0 && group_.any(options_.should_stop(steps_before))) {
      result.stop_reason = train::StopReason::kStopped;
      return;
    }
    voice_.reset();
    result.vocoder = train_vocoder(recipe_, dataset_, options_, steps_before, group_);
    result.stop_reason = result.vocoder->stop_reason;
    result.diagnosis = result.vocoder->diagnosis;
  }

  TrainResult train_vocoder_only() {
    constexpr std::int64_t kMinSteps = 2000;
    if (recipe_.vocoder.steps == 0)
      throw io::InputError(recipe_.file,
                           "vocoder.steps is 0, so --vocoder-only has nothing to train; raise it");
    std::optional<train::RunLock> lock;
    group_.main_first([&] {
      const io::RunLayout& run = folder_.layout();
      const bool copies = !options_.from.empty() && !(options_.resume && run.holds_a_run());
      if (copies && group_.is_main() && run.holds_a_run())
        throw io::InputError(run.folder, "this folder holds a run; add --resume, or choose another --out");
      voice_ = std::make_unique<model::Voice>(model::load_voice(copies ? options_.from : run.folder));
      if (group_.is_main()) lock.emplace(run.folder);
      recipe_.audio.mel = voice_->recipe.audio.mel;
      recipe_.model = voice_->recipe.model;
      read_corpus(voice_.get());
      if (!copies || !group_.is_main()) return;
      keep_source_vocoder(options_);
      model::to_shared_file(*voice_).write(run.best_voice());
    });
    dataset_.speakers = voice_->speaker_names();
    recipe_.train.steps = std::max(voice_->step, kMinSteps);  // The default of vocoder.steps.
    TrainResult result{{.step = voice_->step},
                       std::string(amp::name_of(ops::choose_precision(recipe_.train.precision, device_))),
                       device_.str(),
                       ops::name_of(ops::Kernels::kReference)};
    add_vocoder(result, 0);
    return result;
  }

  /// Reads the corpus, and makes or loads the voice. Returns the checkpoint to go on from.
  std::optional<ops::StateDict> open() {
    if (group_.is_main())
      folder_.claim(options_.resume, std::min(recipe_.train.checkpoint_every_steps, recipe_.train.steps));
    std::optional<ops::StateDict> checkpoint = folder_.newest_checkpoint();
    if (checkpoint) {
      voice_ = std::make_unique<model::Voice>(model::voice_from(*checkpoint, device_));
      tell(fmt::format("resuming from step {}\n{}", voice_->step, check_recipe_change(*voice_, recipe_)));
      voice_->recipe = recipe_;
      read_corpus(voice_.get());
      tell(follow_corpus(*voice_, *checkpoint, dataset_));
      if (recipe_.train.rehearsal > 0) rehearsal_ = read_rehearsal(rehearsal_file());
      return checkpoint;
    }
    // A run without a checkpoint starts again, and its new voices must be comparable with its best one.
    std::optional<model::Voice> best;
    if (std::filesystem::exists(folder_.layout().best_voice()))
      best = model::load_voice(folder_.layout().best_voice());
    if (best) check_recipe_change(*best, recipe_);
    const std::optional<model::Voice> source =
        options_.from.empty() ? std::nullopt : std::optional(model::load_voice(options_.from));
    if (!source && recipe_.train.rehearsal > 0)
      throw io::InputError(recipe_.file,
                           "train.rehearsal needs a voice to rehearse; set train.from, or set it to 0");
    read_corpus(best ? &*best : nullptr, source ? &*source : nullptr);
    voice_ = std::make_unique<model::Voice>(
        untrained_voice(recipe_, dataset_, device_, source ? &*source : nullptr));
    if (source) start_from(*source);
    return std::nullopt;
  }

  void start_from(const model::Voice& source) {
    dataset_.speakers = voice_->speaker_names();
    tell(warm_start(*voice_, source, dataset_) + '\n');
    if (group_.is_main()) keep_source_vocoder(options_);
    const bool rehearses = recipe_.train.rehearsal > 0;
    if (rehearses) rehearsal_ = make_rehearsal(source, *voice_, dataset_);
    // Any other source may already be this speaker.
    if (rehearses || io::is_builtin(options_.from))
      match_means(*voice_, dataset_, {rehearsal_.examples, rehearsal_.held_out});
    if (rehearses && group_.is_main()) write_rehearsal(rehearsal_, rehearsal_file());
  }

  std::filesystem::path rehearsal_file() const { return folder_.layout().checkpoint_folder() / "rehearsal"; }

  void read_corpus(const model::Voice* trained, const model::Voice* source = nullptr) {
    corpus::CheckResult checked = corpus::check_corpus(
        recipe_,
        {.threads = options_.threads, .frontend = trained != nullptr ? &trained->frontend : nullptr});
    tell(corpus::describe_briefly(checked, recipe_));
    if (checked.dataset.train.empty()) {
      throw io::InputError(recipe_.data.paths.front(),
                           "no clip is usable for training; `tacodca check` says why");
    }
    dataset_ = std::move(checked.dataset);
    if (source != nullptr) inherit_symbols(dataset_, recipe_, *source);  // First, as pauses get its marks.
    tell(data::trim_to_words(dataset_, recipe_, options_.threads));
  }

  TrainResult train_acoustic_model(std::optional<ops::StateDict> checkpoint) {
    if (group_.is_main()) keep_recipe(recipe_, folder_.layout());
    AcousticTask task(*voice_, dataset_, std::move(rehearsal_));
    train::State state = make_state(task, recipe_, device_);
    train::TrainerOptions how = trainer_options(recipe_.train);
    how.should_stop = options_.should_stop;
    how.on_publish = [this] { write_report(); };
    train::Trainer trainer(state, folder_, std::move(how), group_);
    if (!checkpoint && !options_.from.empty()) trainer.save();  // So that a resume does not need the source.
    group_.main_first([&] { trainer.prepare(std::exchange(checkpoint, std::nullopt)); });
    tell(describe_setup(state, *voice_, group_.size()));
    options_.adapt(*voice_);
    const train::Result result = trainer.train();
    return {result, std::string(amp::name_of(state.context.precision)), device_.str(),
            kernels_in_use(state, *voice_), task.scores()};
  }

  void write_report() const { report::write_report(std::array{options_.folder}, folder_.layout().report()); }

  void tell(const std::string& text) const {
    if (group_.is_main()) io::log("{}", text);
  }

  config::Recipe recipe_;
  const TrainOptions& options_;
  const distributed::Group& group_;
  train::RunFolder folder_;
  at::Device device_ = at::kCPU;
  data::Dataset dataset_;
  Rehearsal rehearsal_;
  std::unique_ptr<model::Voice> voice_;
};

}  // namespace

TrainResult train_voice(const config::Recipe& recipe, const TrainOptions& options,
                        const distributed::Group& group) {
  TrainOptions with_source = options;
  if (!options.vocoder_only) with_source.from = recipe.train.from;
  return Run(recipe, with_source, group).train();
}

}  // namespace tacodca::tasks
