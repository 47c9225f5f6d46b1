#include "eval/evaluator.h"

#include "check/plan.h"
#include "data/pieces.h"
#include "io/error.h"
#include "io/progress.h"
#include "models/voice.h"

namespace tacodca::eval {

Evaluator::Evaluator(const std::filesystem::path& model, const std::filesystem::path& recipe_file,
                     const std::vector<std::string>& overrides, int threads, const std::string& device)
    : voice_(std::make_shared<const model::Voice>(
          model::load_voice(model, ops::open_device(device), overrides))),
      recipe_(
          recipe_file.empty()
              ? voice_->recipe
              : corpus::plan_for_voice(recipe_file, overrides, voice_->recipe, voice_->frontend).recipe()) {
  if (recipe_.data.paths.empty()) {
    throw io::InputError(model, "this voice names no corpus; name one with --recipe or --set data.path=DIR");
  }
  for (const std::filesystem::path& path : recipe_.data.paths) {
    if (std::filesystem::exists(path)) continue;
    throw io::InputError(path,
                         "the model's corpus is not here; name it with --recipe or --set data.path=DIR");
  }
  recipe_.model = voice_->recipe.model;
  recipe_.audio.preset = voice_->recipe.audio.preset;
  recipe_.audio.mel = voice_->recipe.audio.mel;
  corpus_ = corpus::check_corpus(recipe_, {.threads = threads, .frontend = &voice_->frontend});
  corpus_.dataset.speakers = voice_->speaker_names();
}

Evaluation Evaluator::evaluate_held_out(const synth::GenerateOptions& options,
                                        std::string_view sentences) const {
  if (evaluation_clips(corpus_.dataset).empty())
    throw io::InputError(recipe_.data.paths.front(), "no clip is usable; `tacodca check --model` says why");
  // The same pieces as the run was validated on. Other uses want each clip whole.
  auto pieces = std::make_shared<data::Dataset>(corpus_.dataset);
  data::trim_to_words(*pieces, recipe_, at::get_num_threads());
  Evaluation evaluation =
      eval::evaluate_held_out(*voice_, *pieces, recipe_.data.reference_times, {}, options);
  evaluation.dataset = std::move(pieces);
  if (!sentences.empty()) evaluation.sentences = read_aloud(*voice_, sentences, options);
  return evaluation;
}

void Evaluator::teacher_force_corpus(
    const std::function<void(const data::Utterance&, const TeacherForced&)>& visit,
    std::span<const std::int32_t> other_words) const {
  const data::Dataset& dataset = corpus_.dataset;
  io::ProgressBar bar("listening", static_cast<std::int64_t>(corpus_.utterances()));
  for (const std::vector<data::Utterance>* clips : {&dataset.train, &dataset.held_out}) {
    for_each_batch(dataset, *clips, [&](std::span<const data::Utterance> some, data::Batch batch) {
      const std::vector<TeacherForced> forced = teacher_force(*voice_, batch, other_words, {});
      for (std::size_t index = 0; index < some.size(); ++index) visit(some[index], forced[index]);
      bar.advance(std::ssize(some));
    });
  }
}

std::vector<Suspect> Evaluator::rank_transcripts() const {
  std::vector<Suspect> suspects;
  const auto suspect = [&](const data::Utterance& clip, const TeacherForced& forced) {
    suspects.push_back({&clip, std::isfinite(forced.text_gain()) ? -forced.text_gain() : 1});
  };
  teacher_force_corpus(suspect, running_text(corpus_.dataset));
  std::ranges::stable_sort(suspects, std::greater{}, &Suspect::suspicion);
  return suspects;
}

}  // namespace tacodca::eval
