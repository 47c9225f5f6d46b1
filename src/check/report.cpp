#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/check.h"
#include "check/statistics.h"
#include "corpus/corpus.h"
#include "corpus/string_tools.h"
#include "text/symbols.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kSpeakersInAReport = 20;
constexpr std::size_t kWarningsPerKind = 10;
/// A longer table, as for Chinese, shows this many of the commonest and as many of the rarest.
constexpr std::size_t kSymbolsAtEachEnd = 60;
constexpr std::size_t kBarColumns = 40;

/// Relative to the working folder where that is shorter.
std::string place_name(const fs::path& file, long line = 0) {
  std::error_code ignored;
  const std::string relative = file.lexically_proximate(fs::current_path(ignored)).string();
  const std::string& name = relative.size() < file.native().size() ? relative : file.native();
  return line > 0 ? fmt::format("{}:{}", name, line) : name;
}

std::string describe_sources(const CheckResult& result, const config::Recipe& recipe) {
  std::string text = describe_corpora(result.corpora);
  std::vector<SpeakerSummary> chosen;
  std::vector<SpeakerSummary> others;
  for (const SpeakerSummary& speaker : result.speakers) (speaker.chosen ? chosen : others).push_back(speaker);
  if (!chosen.empty()) {
    const char* several = recipe.model.multi_speaker ? "Speakers" : "Speakers, merged into one voice";
    text += fmt::format("{}: {}\n", chosen.size() == 1 ? "Speaker" : several,
                        list_speakers(chosen, kSpeakersInAReport));
  }
  if (!others.empty())
    text += fmt::format("Not in data.speakers: {}\n", list_speakers(others, kSpeakersInAReport));
  if (!result.text_note.empty()) text += result.text_note + '\n';
  return text;
}

/// Every row left out, then the first few warnings of each kind.
std::string describe_problems(const std::vector<Problem>& problems, std::size_t warnings_per_kind,
                              std::string_view where_to_see_all) {
  std::string text;
  std::map<std::string_view, std::vector<const Problem*>> warnings;
  for (const Problem& problem : problems) {
    if (problem.severity == Severity::kWarning) {
      warnings[problem.kind].push_back(&problem);
    } else {
      text += fmt::format("left out: {}: {}\n", place_name(problem.file, problem.line), problem.message);
    }
  }
  for (const auto& [kind, list] : warnings) {
    for (std::size_t index = 0; index < std::min(list.size(), warnings_per_kind); ++index) {
      text += fmt::format("warning: {}: {}\n", place_name(list[index]->file, list[index]->line),
                          list[index]->message);
    }
    if (list.size() > warnings_per_kind) {
      text += fmt::format("  and {} more of the kind {} ({} lists them)\n", list.size() - warnings_per_kind,
                          kind, where_to_see_all);
    }
  }
  return text;
}

std::string describe_symbols(const std::vector<SymbolSummary>& symbols) {
  std::string text = fmt::format("{}\n  {:<8} {:<20} {:>9}  first seen\n", counted(symbols.size(), "symbol"),
                                 "symbol", "code point", "count");
  std::size_t hidden = 0;
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    const SymbolSummary& symbol = symbols[index];
    if (symbol.known && index >= kSymbolsAtEachEnd && index + kSymbolsAtEachEnd < symbols.size()) {
      ++hidden;
      continue;
    }
    text += fmt::format("  {:<8} {:<20} {:>9}  {}{}\n", excerpt(symbol.symbol),
                        text::code_points_of(symbol.symbol), symbol.count,
                        place_name(symbol.file.filename(), symbol.line), symbol.known ? "" : "  unknown");
  }
  if (hidden > 0) text += fmt::format("  and {} of middling count (--json lists them)\n", hidden);
  return text;
}

std::string describe_lengths(const LengthHistogram& histogram) {
  std::string text =
      fmt::format("Lengths after trimming ({} in all)\n", spoken_duration(histogram.total_seconds));
  const std::size_t tallest = std::ranges::max(histogram.counts);
  bool started = false;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const std::size_t count = histogram.counts[bin];
    started = started || count > 0;
    if (!started) continue;
    const double from = static_cast<double>(bin) * histogram.bin_seconds;
    text +=
        fmt::format("  {:>4g} to {:>4g} s {:>7}{}{}\n", from, from + histogram.bin_seconds, count,
                    count > 0 ? " " : "", std::string((count * kBarColumns + tallest - 1) / tallest, '#'));
  }
  return text;
}

std::string describe_paces(const data::Dataset& dataset, const config::Recipe& recipe) {
  const int reach = recipe.model.prior_length - 1;
  std::string text = "Tokens per decoder step\n";
  for (const StagePace& pace : stage_paces(dataset, recipe.train.gradual)) {
    text +=
        fmt::format("  from step {:>6}, r = {}: {:.2f} on average, {:.2f} in the fastest clip",
                    pace.stage.first_step, pace.stage.r, pace.mean_tokens_per_step, pace.max_tokens_per_step);
    if (pace.max_tokens_per_step > reach)
      text += fmt::format("; attention moves at most {}, so lower r", reach);
    text += '\n';
  }
  return text;
}

std::string describe_noise(const audio::NoiseLevels& noise) {
  const auto level = [](double db) {
    return db <= audio::NoiseLevels::kNone ? "none" : fmt::format("{:.0f} dB", db);
  };
  return fmt::format("Against the speech: steady noise {}, hum {}, rumble {}\n", level(noise.noise_db),
                     level(noise.hum_db), level(noise.rumble_db));
}

std::string describe_totals(const CheckResult& result) {
  const auto warnings = std::ranges::count(result.problems, Severity::kWarning, &Problem::severity);
  const std::string hours =
      result.seconds < 7200 ? fmt::format(" ({:.2f} hours)", result.seconds / 3600) : "";
  return fmt::format(
      "{}, {}{}: {} to train on, {} held out. {} left out, {}. Features: {} computed, {} reused.\n",
      counted(result.utterances(), "usable clip"), spoken_duration(result.seconds), hours,
      result.dataset.train.size(), result.dataset.held_out.size(), counted(result.unusable_rows, "row"),
      counted(warnings, "warning"), result.features_computed, result.features_reused);
}

}  // namespace

std::string describe_corpora(const std::vector<CorpusSummary>& corpora) {
  std::string text;
  for (const CorpusSummary& corpus : corpora) {
    text += fmt::format("{}: {} layout{}\n", place_name(corpus.path), corpus.layout,
                        corpus.details.empty() ? "" : ", " + corpus.details);
    for (const std::string& row : corpus.first_rows) text += fmt::format("  {}\n", row);
  }
  return text;
}

std::string describe(const CheckResult& result, const config::Recipe& recipe) {
  std::string text = describe_sources(result, recipe) + '\n';
  if (!result.symbols.empty()) text += describe_symbols(result.symbols) + '\n';
  if (!result.problems.empty()) text += describe_problems(result.problems, kWarningsPerKind, "--json") + '\n';
  if (result.utterances() > 0) {
    text += describe_lengths(length_histogram(result.dataset, recipe.audio.mel.frames_per_second())) + '\n';
    text += describe_paces(result.dataset, recipe) + '\n';
    text += describe_noise(result.noise) + '\n';
  }
  return text + describe_totals(result);
}

std::string describe_briefly(const CheckResult& result, const config::Recipe& recipe) {
  return describe_sources(result, recipe) + describe_problems(result.problems, 1, "tacodca check --json") +
         describe_totals(result);
}

}  // namespace tacodca::corpus
