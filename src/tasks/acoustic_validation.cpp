#include "tasks/acoustic_validation.h"

#include <fmt/ranges.h>

#include "config/schedule.h"
#include "eval/verdict.h"
#include "io/console.h"
#include "io/error.h"
#include "io/run_layout.h"
#include "synth/full_stop.h"
#include "synth/generate.h"
#include "synth/pictures.h"
#include "tacodca/audio.h"
#include "text/speech.h"

namespace tacodca::tasks {
namespace {

std::string summary_of(const eval::Scores& scores, eval::Verdict verdict) {
  std::string text = fmt::format(
      "{}; held-out loss {:.3f}, MCD {:.2f} dB, {:.0f}% stop, {} skips, {} repeats", eval::name_of(verdict),
      scores.loss, scores.mcd_dtw, 100 * scores.stop_rate, scores.skips, scores.repeats);
  if (scores.within_one_token && scores.straight_line) {
    text += fmt::format(", {:.3f} within one token (a straight line: {:.3f})", *scores.within_one_token,
                        *scores.straight_line);
  }
  return text;
}

}  // namespace

train::Validation judge_validation(const model::Voice& voice, const data::Dataset& dataset,
                                   const eval::Evaluation& evaluation, const eval::NewSentenceScores& reading,
                                   bool has_aligned) {
  const eval::Scores& scores = evaluation.scores;
  const config::TrainSettings& settings = voice.recipe.train;
  eval::Verdict verdict = eval::judge(eval::aligned(scores), has_aligned, voice.step, settings.steps);
  // During a time-stretch ramp the voice talks too fast to be judged on the held-out clips.
  const bool stretched = config::tempo_at(settings, voice.step - 1) > 1;
  if (stretched && verdict != eval::Verdict::kAligned) verdict = eval::Verdict::kAligning;
  double minutes = 0;
  for (const data::Utterance& clip : dataset.train) minutes += clip.seconds / 60;
  const eval::Circumstances run{settings, scores, minutes, voice.frontend.settings().input == "characters",
                                voice.recipe.audio.cleanup};
  const std::string causes = eval::likely_causes(verdict, run);
  const std::vector<std::string> faults = eval::faults_of(scores, reading);

  train::Validation validation{.scores = eval::measures(scores),
                               .summary = summary_of(scores, verdict),
                               .record = nlohmann::ordered_json::parse(eval::to_json(scores))};
  validation.record["verdict"] = eval::name_of(verdict);
  validation.record["likely_causes"] = causes;
  validation.record["new_sentences"] = {
      {"count", reading.sentences}, {"stalled", reading.stalled}, {"misread", reading.misread}};
  if (reading.drift) validation.record["new_sentences"]["drift"] = *reading.drift;
  const bool is_judged = !config::is_trial_run(settings);
  std::string unfit;
  if (is_judged && !faults.empty()) {
    const std::string why =
        verdict == eval::Verdict::kAligned ? eval::likely_causes_of_misreading(run) : causes;
    unfit = fmt::format("{}. Likely causes: {}", fmt::join(faults, ", and "),
                        why.empty() ? eval::likely_causes(eval::Verdict::kNotAligning, run) : why);
    if (verdict == eval::Verdict::kAligned)
      validation.advice = fmt::format("\n  but {}", fmt::join(faults, ", and "));
  }
  validation.record["unfit"] = unfit;
  for (const auto& [name, own] : evaluation.speakers) {
    validation.record["speakers"][name] = nlohmann::ordered_json::parse(eval::to_json(own));
    validation.scores.emplace_back("mcd_dtw/" + name, own.mcd_dtw);
  }
  // The phone loss makes speech clearer and yet raises its distortion. A voice that rehearses grows more like
  // its speaker to the last step, which the cost does not show. So a voice from before either is handicapped.
  constexpr double kHandicap = 1.2;
  const bool awaits_phone_loss = settings.phone_loss > 0 && !config::has_phone_loss(settings, voice.step - 1);
  const bool is_early = awaits_phone_loss || (settings.rehearsal > 0 && voice.step < settings.steps);
  if (!stretched) validation.cost = eval::cost_of(scores, reading) * (is_early ? kHandicap : 1);
  if (causes.empty()) return validation;
  for (const std::string& reason : eval::reasons_not_aligned(scores)) validation.advice += "\n  " + reason;
  validation.advice += "\n  likely causes: " + causes;
  // A fine-tuned voice that ignores the words half-way through does not come to read them later. One that
  // rehearses never forgets them wholly, so in it blurred attention confirms a weaker sign.
  const bool has_lost_its_place = settings.rehearsal > 0 && scores.focus < scores.thresholds.focus;
  const bool is_hopeless = is_judged && !settings.from.empty() && !scores.depends_on_words() &&
                           (scores.text_gain < scores.thresholds.text_gain / 2 || has_lost_its_place);
  if (verdict == eval::Verdict::kNotAligning && (settings.stop_if_not_aligning || is_hopeless))
    validation.give_up = fmt::format(
        "the voice is not fit to use: it is not aligning at step {}; likely causes: {}", voice.step, causes);
  return validation;
}

std::vector<Sample> speak_samples(const model::Voice& voice, const eval::Evaluation& evaluation,
                                  const ops::ExecutionContext& context, bool warn) {
  const std::vector<std::string>& sentences = voice.recipe.train.test_sentences;
  if (sentences.empty()) return {{evaluation.example_text, evaluation.example_mel}};
  const std::vector<int> speakers = voice.offered_rows();
  std::vector<data::Example> examples;
  for (const std::string& sentence : sentences) {
    try {
      const text::Speech speech =
          text::prepare_speech(voice.frontend, sentence, {.split = false, .drop_unknown = true});
      examples.push_back({.tokens = synth::with_full_stop(voice.frontend, speech.pieces[0]),
                          .conditioning = {speakers[examples.size() % speakers.size()]}});
      if (!warn || speech.dropped.empty()) continue;
      io::log("warning: train.test_sentences: \"{}\" is spoken without symbols that the corpus lacks:\n{}\n",
              sentence, text::unknown_symbol_table(speech.dropped));
    } catch (const io::InputError& error) {
      throw io::InputError(voice.recipe.file,
                           fmt::format("train.test_sentences, \"{}\": {}", sentence, error.what()));
    }
  }
  std::vector<Sample> samples;
  for (synth::Generated& generated : synth::Generator(voice, {}, context)(examples))
    samples.push_back({sentences[samples.size()], std::move(generated.mel)});
  return samples;
}

void add_media(train::Validation& validation, const model::Voice& voice, const data::Dataset& dataset,
               const eval::Evaluation& evaluation, const std::vector<Sample>& samples) {
  const io::RunLayout run;
  const audio::MelSettings& settings = voice.recipe.audio.mel;
  validation.media.push_back({"held_out/alignment", run.alignment_picture(voice.step),
                              plot::encode_heatmaps_png(evaluation.pictures)});
  int number = 0;
  for (const eval::ClipScore& score :
       std::span(evaluation.clips).first(std::min(eval::kWorstClips, evaluation.clips.size()))) {
    const data::Utterance& clip = *score.clip;
    validation.record["worst"].push_back(
        {{"id", clip.id},
         {"text", clip.text},
         {"written", clip.written},
         {"mcd_dtw", score.mcd_dtw},
         {"skips", score.skips},
         {"repeats", score.repeats},
         {"stopped", score.stopped},
         {"file", validation.add_sound("", run.worst_clip(voice.step, ++number),
                                       audio::griffin_lim(score.mel, settings))},
         {"recording",
          validation.add_sound("", run.recording(clip.id), {settings.sample_rate, dataset.samples(clip)})}});
  }
  number = 0;
  for (const auto& [text, mel] : samples) {
    ++number;
    const std::string file = validation.add_sound(
        fmt::format("speech/{}", number), run.sample(voice.step, number), audio::griffin_lim(mel, settings));
    validation.record["samples"].push_back({{"text", text}, {"file", file}});
    validation.media.push_back(
        {fmt::format("spectrogram/{}", number),
         {},
         plot::encode_heatmaps_png(std::array{synth::spectrogram_panel(mel, settings)})});
  }
}

}  // namespace tacodca::tasks
