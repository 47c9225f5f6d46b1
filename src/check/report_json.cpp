#include <nlohmann/json.hpp>

#include "check/check.h"
#include "check/statistics.h"
#include "text/symbols.h"

namespace tacodca::corpus {
namespace {

using Json = nlohmann::ordered_json;

/// File names need not be UTF-8; bytes that are not become U+FFFD.
std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json corpus_json(const CorpusSummary& corpus) {
  return {{"path", corpus.path.string()},
          {"layout", corpus.layout},
          {"details", corpus.details},
          {"rows", corpus.rows},
          {"first_rows", corpus.first_rows}};
}

Json speaker_json(const SpeakerSummary& speaker) {
  return {{"name", speaker.name}, {"rows", speaker.rows}, {"chosen", speaker.chosen}};
}

Json symbol_json(const SymbolSummary& symbol) {
  return {{"symbol", symbol.symbol},      {"code_point", text::code_points_of(symbol.symbol)},
          {"count", symbol.count},        {"known", symbol.known},
          {"file", symbol.file.string()}, {"line", symbol.line}};
}

Json pace_json(const StagePace& pace) {
  return {{"first_step", pace.stage.first_step},
          {"r", pace.stage.r},
          {"mean_tokens_per_step", pace.mean_tokens_per_step},
          {"max_tokens_per_step", pace.max_tokens_per_step}};
}

Json problem_json(const Problem& problem) {
  return {{"file", problem.file.string()},
          {"line", problem.line},
          {"severity", problem.severity == Severity::kWarning ? "warning" : "unusable"},
          {"kind", problem.kind},
          {"message", problem.message}};
}

}  // namespace

std::string to_json(const CheckResult& result, const config::Recipe& recipe) {
  const data::Dataset& dataset = result.dataset;
  const LengthHistogram lengths = length_histogram(dataset, recipe.audio.mel.frames_per_second());
  const Json summary = {
      {"utterances", result.utterances()},
      {"seconds", result.seconds},
      {"trimmed_seconds", lengths.total_seconds},
      {"unusable_rows", result.unusable_rows},
      {"held_out", array_of(dataset.held_out, [](const data::Utterance& clip) { return clip.id; })},
      {"features_computed", result.features_computed},
      {"features_reused", result.features_reused},
      {"corpora", array_of(result.corpora, corpus_json)},
      {"speakers", array_of(result.speakers, speaker_json)},
      {"symbols", array_of(result.symbols, symbol_json)},
      {"noise",
       {{"noise_db", result.noise.noise_db},
        {"hum_db", result.noise.hum_db},
        {"rumble_db", result.noise.rumble_db}}},
      {"lengths", {{"bin_seconds", lengths.bin_seconds}, {"counts", lengths.counts}}},
      {"stages", array_of(stage_paces(dataset, recipe.train.gradual), pace_json)}};

  // There may be several problems for each row, so they are never all held as JSON values.
  std::string text = dump(summary);
  text.pop_back();
  text += R"(,"problems":[)";
  for (const Problem& problem : result.problems) {
    if (&problem != result.problems.data()) text += ',';
    text += dump(problem_json(problem));
  }
  return text + "]}";
}

}  // namespace tacodca::corpus
