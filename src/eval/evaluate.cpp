#include "eval/evaluate.h"

#include "audio/cepstrum.h"
#include "check/reference_times.h"
#include "data/loader.h"
#include "eval/durations.h"
#include "io/console.h"
#include "synth/full_stop.h"
#include "synth/generate.h"
#include "synth/pictures.h"
#include "text/speech.h"

namespace tacodca::eval {
namespace {

/// The token being spoken at each step; empty for a clip without times.
std::vector<int> reference_of(const std::filesystem::path& folder, const data::Utterance& clip, int steps,
                              double step_seconds) {
  const auto times = corpus::reference_times(folder, clip);
  if (!times) return {};
  std::vector<double> ends;
  for (const corpus::TokenTime& time : *times) ends.push_back(time.end);
  return attention::reference_path(ends, steps, step_seconds);
}

/// The scores of the attention's path under teacher forcing.
Scores score_path(const model::Voice& voice, const data::Example& example,
                  const attention::Alignment& alignment) {
  const attention::ReadingErrors errors =
      attention::reading_errors(alignment, voice.r / voice.pace_of(example.conditioning));
  return {.step = voice.step,
          .r = voice.r,
          .clips = 1,
          .focus = attention::focus(alignment),
          .distance_from_line = attention::distance_from_line(alignment),
          .read_in_order = errors.skips + errors.repeats == 0 ? 1.0 : 0.0};
}

Scores score_clip(const model::Voice& voice, const data::Example& example, const TeacherForced& forced,
                  const std::vector<int>& reference, const synth::Generated& generated) {
  const attention::Alignment& alignment = forced.alignment;
  const audio::MelSettings& settings = voice.recipe.audio.mel;
  const audio::Spectrogram mean_frame =
      voice.model.to_spectrogram(at::zeros({1, voice.model.architecture().frame_width()}));
  Scores scores = score_path(voice, example, alignment);
  scores.loss = forced.loss;
  scores.text_gain = forced.text_gain();
  scores.skips = generated.errors.skips;
  scores.repeats = generated.errors.repeats;
  scores.stop_rate = generated.stopped_unaided() ? 1 : 0;
  scores.mcd_dtw = audio::mcd_dtw(generated.mel, example.mel, settings);
  scores.mcd_dtw_mean_frame = audio::mcd_dtw(mean_frame, example.mel, settings);
  if (reference.empty()) return scores;
  scores.within_one_token = attention::within_one_token(alignment.peaks(), reference);
  scores.straight_line =
      attention::within_one_token(attention::straight_line(alignment.tokens(), alignment.steps()), reference);
  return scores;
}

/// Counts are summed, and the rest averaged over the clips that have them.
Scores combined(const std::vector<Scores>& clips) {
  Scores all{.step = clips.at(0).step, .r = clips[0].r, .clips = static_cast<int>(clips.size())};
  const auto sum = [&](auto field) {
    double total = 0;
    for (const Scores& clip : clips) total += std::optional(clip.*field).value_or(0);
    return total;
  };
  for (double Scores::* field :
       {&Scores::loss, &Scores::text_gain, &Scores::focus, &Scores::distance_from_line,
        &Scores::read_in_order, &Scores::stop_rate, &Scores::mcd_dtw, &Scores::mcd_dtw_mean_frame})
    all.*field = sum(field) / all.clips;
  for (int Scores::* field : {&Scores::skips, &Scores::repeats}) all.*field = static_cast<int>(sum(field));
  const auto timed =
      std::ranges::count_if(clips, [](const Scores& clip) { return clip.within_one_token.has_value(); });
  if (timed == 0) return all;
  for (const auto field : {&Scores::within_one_token, &Scores::straight_line})
    all.*field = sum(field) / static_cast<double>(timed);
  return all;
}

void insert_ranked(std::vector<ClipScore>& clips, ClipScore clip) {
  const auto badness = [](const ClipScore& score) {
    return std::tuple(!score.stopped, score.skips + score.repeats,
                      std::isnan(score.mcd_dtw) ? HUGE_VAL : score.mcd_dtw);
  };
  const auto place = std::ranges::upper_bound(clips, badness(clip), std::greater{}, badness);
  clips.insert(place, std::move(clip));
  for (std::size_t index = kWorstClips; index < clips.size(); ++index) clips[index].mel = {};
}

double step_seconds_of(const model::Voice& voice) {
  return voice.r / voice.recipe.audio.mel.frames_per_second();
}

void draw(std::vector<plot::Heatmap>& pictures, const model::Voice& voice, const data::Utterance& clip,
          const attention::Alignment& forced, const std::vector<int>& reference,
          const attention::Alignment& free_running) {
  const std::vector<std::string> tokens = token_names(clip, voice.frontend.symbols());
  const std::string title =
      clip.id + ", step " + std::to_string(voice.step) + ", r = " + std::to_string(voice.r);
  const char* mode = reference.empty() ? ", teacher-forced" : ", teacher-forced (the line is the reference)";
  pictures.push_back(synth::alignment_panel(forced, tokens, step_seconds_of(voice), title + mode));
  pictures.back().overlay.assign(reference.begin(), reference.end());
  pictures.push_back(
      synth::alignment_panel(free_running, tokens, step_seconds_of(voice), title + ", free-running"));
}

}  // namespace

std::span<const data::Utterance> evaluation_clips(const data::Dataset& dataset) {
  constexpr std::size_t kMostTrainingClips = 16;
  if (!dataset.held_out.empty()) return dataset.held_out;
  return std::span(dataset.train).first(std::min(kMostTrainingClips, dataset.train.size()));
}

Evaluation evaluate(const model::Voice& voice, const data::Dataset& dataset,
                    std::span<const data::Utterance> clips, const std::filesystem::path& reference_times,
                    const ops::ExecutionContext& context, const synth::GenerateOptions& options) {
  const std::vector<std::int32_t> other_words = running_text(dataset);
  const synth::Generator generate(voice, options, context);
  std::vector<const data::Utterance*> by_length;
  for (const data::Utterance& clip : clips) by_length.push_back(&clip);
  std::ranges::stable_sort(by_length, {}, &data::Utterance::frames);
  const data::Utterance* middling = by_length[by_length.size() / 2];

  Evaluation result;
  std::vector<Scores> all;
  std::map<std::string, std::vector<Scores>> by_speaker;
  for (const Clips some : in_batches(clips)) {
    const std::vector<data::Example> batch = load_examples(dataset, some);
    const std::vector<TeacherForced> forced = teacher_force(voice, batch, other_words, context);
    const std::vector<synth::Generated> generated = generate(batch);
    for (std::size_t index = 0; index < some.size(); ++index) {
      const data::Utterance& clip = some[index];
      const synth::Generated& spoken = generated[index];
      const std::vector<int> reference =
          reference_of(reference_times, clip, forced[index].alignment.steps(), step_seconds_of(voice));
      const Scores& scores =
          all.emplace_back(score_clip(voice, batch[index], forced[index], reference, spoken));
      if (!dataset.speakers.empty()) by_speaker[clip.speaker].push_back(scores);
      insert_ranked(result.clips, {clip.id, &clip, spoken.alignment, scores.mcd_dtw, scores.skips,
                                   scores.repeats, spoken.stopped_unaided(), spoken.mel});
      if (&clip == middling || &clip == by_length.back())
        draw(result.pictures, voice, clip, forced[index].alignment, reference, spoken.alignment);
      if (&clip == middling)
        std::tie(result.example_text, result.example_mel) = std::tie(clip.text, spoken.mel);
    }
  }
  result.scores = combined(all);
  for (const auto& [name, own] : by_speaker) result.speakers[name] = combined(own);
  const config::TrainSettings& train = voice.recipe.train;
  result.scores.kept_source_attention = train.rehearsal > 0 && train.attention_forcing <= 0.1;
  return result;
}

Evaluation evaluate_held_out(const model::Voice& voice, const data::Dataset& dataset,
                             const std::filesystem::path& reference_times,
                             const ops::ExecutionContext& context, const synth::GenerateOptions& options) {
  constexpr std::size_t kFewestPaths = 32;
  Evaluation result = evaluate(voice, dataset, evaluation_clips(dataset), reference_times, context, options);
  const std::size_t held_out = dataset.held_out.size();
  if (held_out == 0 || held_out >= kFewestPaths) return result;
  std::vector<Scores> paths(held_out, result.scores);
  const std::size_t more = std::min(kFewestPaths - held_out, dataset.train.size());
  for (std::size_t index = 0; index < more;
       ++index) {  // One at a time, to need less memory than a training step.
    const std::array clip{data::load_example(dataset, dataset.train[index * dataset.train.size() / more], 0)};
    paths.push_back(score_path(voice, clip[0], teacher_force(voice, clip, {}, context)[0].alignment));
  }
  const Scores pooled = combined(paths);
  for (double Scores::* field : {&Scores::focus, &Scores::distance_from_line, &Scores::read_in_order})
    result.scores.*field = pooled.*field;
  return result;
}

std::vector<ClipScore> read_aloud(const model::Voice& voice, std::string_view text,
                                  const synth::GenerateOptions& options) {
  const synth::Generator generate(voice, options);
  std::vector<ClipScore> sentences;
  std::vector<text::UnknownSymbol> lacking;
  for (const text::Speech& line :
       text::prepare_lines(voice.frontend, text, {.split = false, .drop_unknown = true})) {
    const text::SpeechPiece& sentence = line.pieces.front();
    text::merge_unknown(lacking, line.dropped, sentence.line);
    const synth::Generated spoken =
        generate(std::array{data::Example{.tokens = synth::with_full_stop(voice.frontend, sentence)}})
            .front();
    sentences.push_back({sentence.raw, nullptr, spoken.alignment, 0, spoken.errors.skips,
                         spoken.errors.repeats, spoken.stopped_unaided()});
  }
  if (!lacking.empty()) {
    io::log("warning: the sentences are read without these symbols, which the voice lacks:\n{}\n",
            text::unknown_symbol_table(lacking));
  }
  return sentences;
}

}  // namespace tacodca::eval
