#include "check/check.h"

#include <algorithm>
#include <tuple>

#include "check/probe.h"
#include "check/problems.h"
#include "check/reference_times.h"
#include "check/split.h"
#include "check/transcripts.h"
#include "corpus/corpus.h"
#include "data/clip_features.h"
#include "io/builtin.h"
#include "text/resolve.h"

namespace tacodca::corpus {
namespace {

text::Frontend make_frontend(const text::TextSettings& settings, const std::vector<Row>& rows,
                             std::string& note) {
  std::vector<std::string> transcripts(rows.size());
  std::ranges::transform(rows, transcripts.begin(), &Row::text);
  text::ResolvedSettings resolved = text::resolve_settings(settings, transcripts);
  note = std::move(resolved.announcement);
  return text::Frontend(std::move(resolved.settings));
}

data::Utterance make_utterance(Row row, data::Clip clip, Transcript transcript) {
  return {.id = std::move(row.id),
          .audio = std::move(row.audio),
          .source_file = std::move(row.file),
          .source_line = row.line,
          .speaker = std::move(row.speaker),
          .text = std::move(transcript.text),
          .tokens = std::move(transcript.tokens),
          .frames = static_cast<int>(clip.facts.frames),
          .seconds = clip.facts.seconds,
          .trim_start_seconds = clip.facts.trim_start_seconds,
          .segment_start_seconds = row.start_seconds,
          .segment_end_seconds = row.end_seconds,
          .feature_key = std::move(clip.key),
          .written = std::move(row.text)};
}

/// The rows whose sound and text are both usable.
std::vector<data::Utterance> examine_rows(std::vector<Row> listed, const config::Recipe& recipe,
                                          const CheckOptions& options, CheckResult& result) {
  auto [rows, clips, problems] =
      result.dataset.features->examine(std::move(listed), options.features, options.threads);
  std::ranges::move(problems, std::back_inserter(result.problems));
  std::vector<bool> has_usable_audio(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    has_usable_audio[row] = judge_audio(rows[row], clips[row], recipe, result.problems);
    if (clips[row].fault_kind.empty())
      ++(clips[row].reused ? result.features_reused : result.features_computed);
  }
  find_cut_off_speech(rows, clips, has_usable_audio, result.problems);
  if (recipe.audio.cleanup.loudness_lufs == 0)
    find_level_outliers(rows, clips, has_usable_audio, result.problems);
  Transcripts transcripts =
      encode_transcripts(rows, has_usable_audio, result.dataset.frontend, recipe.train.letter_fraction,
                         options.threads, result.problems);
  result.symbols = std::move(transcripts.symbols);

  std::vector<data::Utterance> utterances;
  utterances.reserve(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!transcripts.of_row[row].usable) continue;
    utterances.push_back(
        make_utterance(std::move(rows[row]), std::move(clips[row]), std::move(transcripts.of_row[row])));
  }
  return utterances;
}

void sort_and_count_problems(CheckResult& result) {
  const auto place = [](const Problem& problem) { return std::tie(problem.file.native(), problem.line); };
  std::ranges::stable_sort(result.problems, {}, place);
  const Problem* last = nullptr;
  for (const Problem& problem : result.problems) {
    if (problem.severity != Severity::kUnusable) continue;
    if (last == nullptr || place(*last) != place(problem)) ++result.unusable_rows;
    last = &problem;
  }
}

}  // namespace

CheckResult check_corpus(const config::Recipe& recipe, const CheckOptions& options) {
  // A voice that exists goes on with the folders that it was trained on, merged or not.
  Corpus corpus = read_corpus(recipe, /*compares_speakers=*/options.frontend == nullptr);
  CheckResult result;
  result.problems = std::move(corpus.problems);
  result.corpora = std::move(corpus.parts);
  result.speakers = std::move(corpus.speakers);
  data::Dataset& dataset = result.dataset;
  dataset.frontend = options.frontend != nullptr ? *options.frontend
                                                 : make_frontend(recipe.text, corpus.rows, result.text_note);
  if (std::string advice = advice_on_phones(dataset.frontend.settings(), corpus.rows); !advice.empty())
    result.problems.push_back(warning({corpus.rows[0].file}, "phones", std::move(advice)));
  result.noise = probe_noise(corpus.rows, options.threads);
  if (!corpus.rows.empty()) judge_noise(result.noise, corpus.rows[0], recipe.audio.cleanup, result.problems);
  dataset.features = std::make_shared<const data::Features>(recipe);

  std::vector<data::Utterance> utterances = examine_rows(std::move(corpus.rows), recipe, options, result);
  if (recipe.train.from == io::kBaseVoice &&
      dataset.frontend.settings().input == "english")  // It knows them.
    std::erase_if(result.problems, [](const Problem& problem) { return problem.kind == "rare_symbol"; });
  find_duplicates(utterances, result.problems);
  find_rate_outliers(utterances, recipe.audio.mel.frames_per_second(), result.problems);
  for (const data::Utterance& utterance : utterances) {
    result.seconds += utterance.seconds;
    reference_times(recipe.data.reference_times, utterance, &result.problems);
  }
  split_utterances(std::move(utterances), recipe, dataset, result.problems);
  if (options.features) data::measure_mel_statistics(dataset, recipe.audio.mel.bands, options.threads);
  sort_and_count_problems(result);
  return result;
}

}  // namespace tacodca::corpus
