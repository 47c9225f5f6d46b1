#include "train/assessment.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "audio/griffin_lim.h"
#include "config/schedule.h"
#include "io/error.h"
#include "synth/generate.h"
#include "text/speech.h"

namespace tacodca::train {
namespace {

constexpr std::size_t kWorstClips = 5;

std::vector<Sample> speak_test_sentences(const model::Voice& voice) {
  std::vector<data::Example> examples;
  std::vector<Sample> samples;
  for (const std::string& sentence : voice.recipe.train.test_sentences) {
    try {
      text::Speech speech =
          text::prepare_speech(voice.frontend, sentence, {.split = false, .drop_unknown = true});
      examples.push_back({.tokens = speech.pieces[0].ids});
      samples.push_back({.text = sentence, .dropped = std::move(speech.dropped)});
    } catch (const io::InputError& error) {
      throw io::InputError(voice.recipe.file,
                           fmt::format("train.test_sentences, \"{}\": {}", sentence, error.what()));
    }
  }
  std::vector<synth::Generated> generated = synth::Generator(voice)(examples);
  for (std::size_t index = 0; index < samples.size(); ++index)
    samples[index].mel = std::move(generated[index].mel);
  return samples;
}

}  // namespace

Assessment assess(const State& state, const data::Dataset& dataset, std::span<const data::Utterance> clips) {
  const model::Voice& voice = state.voice;
  Assessment result{eval::evaluate(voice, dataset, clips, voice.recipe.data.reference_times)};
  const eval::Evaluation& evaluation = result.evaluation;
  result.verdict = eval::judge(eval::aligned(evaluation.scores), state.progress.has_aligned, voice.step,
                               voice.recipe.train.steps);
  // Until speech is back at its own tempo, the voice talks too fast to be judged on the held-out clips.
  const bool hurried = config::tempo_at(voice.recipe.train, voice.step - 1) > 1;
  if (hurried && result.verdict != eval::Verdict::kAligned) result.verdict = eval::Verdict::kAligning;
  result.best = !hurried && eval::free_running_cost(evaluation.scores) < state.progress.best_cost;
  result.samples = voice.recipe.train.test_sentences.empty()
                       ? std::vector<Sample>{{evaluation.example_text, evaluation.example_mel}}
                       : speak_test_sentences(voice);
  for (Sample& sample : result.samples) sample.wave = audio::griffin_lim(sample.mel, voice.recipe.audio.mel);
  return result;
}

std::string describe(const Assessment& assessment) {
  const eval::Scores& scores = assessment.evaluation.scores;
  std::string text =
      fmt::format("step {}: {}; held-out loss {:.3f}, MCD {:.2f} dB, {:.0f}% stop, {} skips, {} repeats",
                  scores.step, eval::name_of(assessment.verdict), scores.loss, scores.mcd_dtw,
                  100 * scores.stop_rate, scores.skips, scores.repeats);
  if (scores.within_one_token) {
    text += fmt::format(", {:.3f} within one token (a straight line: {:.3f})", *scores.within_one_token,
                        *scores.straight_line);
  }
  if (assessment.best) text += " (best voice so far)";
  if (eval::likely_causes(assessment.verdict).empty()) return text;
  for (const std::string& reason : eval::reasons_not_aligned(scores)) text += "\n  " + reason;
  return text + fmt::format("\n  likely causes: {}", eval::likely_causes(assessment.verdict));
}

std::string to_json(const Assessment& assessment, const std::vector<std::string>& sample_files,
                    double frames_per_second) {
  using Json = nlohmann::ordered_json;
  Json json = Json::parse(eval::to_json(assessment.evaluation.scores));
  json["verdict"] = eval::name_of(assessment.verdict);
  json["likely_causes"] = eval::likely_causes(assessment.verdict);
  json["best"] = assessment.best;
  json["frames_per_second"] = std::round(frames_per_second);
  const std::span<const eval::ClipScore> clips = assessment.evaluation.clips;
  for (const eval::ClipScore& clip : clips.first(std::min(kWorstClips, clips.size()))) {
    json["worst"].push_back({{"id", clip.id},
                             {"text", clip.text},
                             {"mcd_dtw", clip.mcd_dtw},
                             {"skips", clip.skips},
                             {"repeats", clip.repeats},
                             {"stopped", clip.stopped}});
  }
  for (std::size_t index = 0; index < sample_files.size(); ++index) {
    json["samples"].push_back({{"text", assessment.samples[index].text}, {"file", sample_files[index]}});
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tacodca::train
