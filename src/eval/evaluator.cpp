#include "eval/evaluator.h"

#include <fmt/ranges.h>

#include "check/plan.h"
#include "data/pieces.h"
#include "data/speaker_names.h"
#include "io/console.h"
#include "io/error.h"
#include "io/progress.h"
#include "synth/generate.h"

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
  give_strangers_the_default_speaker();
}

void Evaluator::give_strangers_the_default_speaker() {
  const std::vector<std::string>& known = corpus_.dataset.speakers;
  const std::string& stand_in = known.size() == 1 ? known[0] : voice_->recipe.model.default_speaker;
  for (std::vector<data::Utterance>* clips : {&corpus_.dataset.train, &corpus_.dataset.held_out}) {
    for (data::Utterance& clip : *clips) {
      if (known.empty() || data::find_speaker(clip.speaker, known)) continue;
      if (!data::find_speaker(stand_in, known)) {
        throw io::InputError(
            clip.source_file, clip.source_line,
            fmt::format(
                R"(the voice has no speaker "{}"; name one of "{}" to stand in, with --set model.default_speaker=NAME)",
                clip.speaker, fmt::join(known, R"(", ")")));
      }
      if (!std::exchange(has_strangers_, true))
        io::log("notice: \"{}\" stands in for the speakers that the voice does not have\n", stand_in);
      clip.speaker = stand_in;
    }
  }
}

void Evaluator::warn_of_unusable_rows() const {
  if (corpus_.unusable_rows > 0)
    io::log("warning: {} rows are left out; `tacodca check --model` lists them\n", corpus_.unusable_rows);
}

Evaluation Evaluator::evaluate_held_out(const synth::GenerateOptions& options, std::string_view sentences,
                                        int longest_clips) const {
  if (evaluation_clips(corpus_.dataset).empty())
    throw io::InputError(recipe_.data.paths.front(), "no clip is usable; `tacodca check --model` says why");
  // The same pieces as the run was validated on. Other uses want each clip whole.
  auto pieces = std::make_shared<data::Dataset>(corpus_.dataset);
  data::trim_to_words(*pieces, recipe_, at::get_num_threads());
  Evaluation evaluation =
      eval::evaluate_held_out(*voice_, *pieces, recipe_.data.reference_times, {}, options);
  evaluation.long_texts =
      read_long_texts(synth::Generator(*voice_, options), *pieces, evaluation_clips(*pieces), longest_clips);
  evaluation.dataset = std::move(pieces);
  if (!sentences.empty()) evaluation.sentences = read_aloud(*voice_, sentences, options);
  return evaluation;
}

std::vector<Clips> Evaluator::batches() const {
  std::vector<Clips> all = in_batches(corpus_.dataset.train);
  std::ranges::copy(in_batches(corpus_.dataset.held_out), std::back_inserter(all));
  return all;
}

template <class Work, class Visit>
void Evaluator::visit_clips(const Work& work, const Visit& visit) const {
  io::ProgressBar bar("listening", static_cast<std::int64_t>(corpus_.utterances()));
  for (const Clips batch : batches()) {
    for (std::size_t index = 0; const auto& result : std::invoke(work, this, batch))
      visit(batch[index++], result);
    bar.advance(std::ssize(batch));
  }
}

std::vector<TeacherForced> Evaluator::teacher_force(Clips batch) const {
  return eval::teacher_force(*voice_, load_examples(corpus_.dataset, batch), {}, {});
}

std::vector<TranscriptMatch> Evaluator::match(Clips batch) const {
  return match_transcripts(*voice_, load_examples(corpus_.dataset, batch), has_strangers_);
}

void Evaluator::teacher_force_corpus(
    const std::function<void(const data::Utterance&, const TeacherForced&)>& visit) const {
  visit_clips(&Evaluator::teacher_force, visit);
}

audio::Wave Evaluator::recording_of(const data::Utterance& clip) const {
  audio::Wave wave{recipe_.audio.mel.sample_rate, corpus_.dataset.samples(clip)};
  wave.samples.resize(static_cast<std::size_t>(clip.frames) * recipe_.audio.mel.hop_size);
  return wave;
}

std::vector<Suspect> Evaluator::rank_transcripts() const {
  std::vector<Suspect> suspects;
  visit_clips(&Evaluator::match, [&](const data::Utterance& clip, const TranscriptMatch& found) {
    suspects.push_back({&clip, found.suspicion});
  });
  std::ranges::stable_sort(suspects, std::greater{}, &Suspect::suspicion);
  return suspects;
}

void Evaluator::time_tokens(const std::function<void(const data::Utterance&, TokenTimes)>& visit) const {
  // A voice of one speaker cannot tell a stranger by name, but its attention then fails to follow the speech.
  std::vector<std::string> reasons;
  if (!has_strangers_) reasons = reasons_not_aligned(evaluate_held_out().scores);
  if (!has_strangers_ && reasons.empty()) {
    return teacher_force_corpus([&](const data::Utterance& clip, const TeacherForced& forced) {
      visit(clip, {attention::token_end_frames(forced.alignment, forced.r, clip.frames)});
    });
  }
  std::size_t doubtful = 0;
  visit_clips(&Evaluator::match, [&](const data::Utterance& clip, const TranscriptMatch& found) {
    doubtful += found.suspicion > kWrongTranscript ? 1 : 0;
    visit(clip, found.times);
  });
  if (!reasons.empty())
    io::log(
        "warning: this voice is not aligned on these clips, so their times come from warping its reading: "
        "{}\n",
        reasons.front());
  if (doubtful > 0) {
    io::log(
        "warning: {} of {} clips do not sound like their transcripts, so their times are not to be trusted; "
        "`tacodca check --model` lists them\n",
        doubtful, corpus_.utterances());
  }
}

}  // namespace tacodca::eval
