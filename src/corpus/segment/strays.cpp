#include "corpus/segment/strays.h"

#include <algorithm>
#include <vector>

namespace tacodca::corpus {
namespace {

constexpr double kLongRunSeconds = 5;
constexpr int kMaxWordsBetweenRuns = 80;

/// Phrases whose words follow one another in the script.
struct Run {
  int first_phrase = 0;
  int end_phrase = 0;
  int first_word = 0;
  int end_word = 0;
  double sure_seconds = 0;  ///< Since its last phrase that was not sure.
  bool is_long = false;
};

std::vector<Run> runs_of(std::span<const Phrase> phrases, std::span<const Match> matches) {
  std::vector<Run> runs;
  for (int phrase = 0; phrase < std::ssize(phrases); ++phrase) {
    const Match& match = matches[phrase];
    if (!match.has_words()) continue;
    if (runs.empty() || runs.back().end_word != match.first_word)
      runs.push_back({phrase, phrase, match.first_word});
    Run& run = runs.back();
    run.end_phrase = phrase + 1;
    run.end_word = match.end_word;
    run.sure_seconds = match.is_sure() ? run.sure_seconds + phrases[phrase].seconds() : 0;
    run.is_long |= run.sure_seconds >= kLongRunSeconds;
  }
  return runs;
}

bool lies_between(const Run& run, const Run& before, const Run& after, const Script& script) {
  // The last sentence may have been begun again.
  int earliest = before.end_word - 1;
  while (break_before(script, earliest) != Break::kSentence) --earliest;
  return break_before(script, run.first_word) == Break::kSentence && run.first_word >= earliest &&
         run.first_word <= after.first_word && after.first_word - before.end_word <= kMaxWordsBetweenRuns;
}

}  // namespace

void drop_stray_matches(std::span<const Phrase> phrases, const Script& script, std::span<Match> matches) {
  const std::vector<Run> runs = runs_of(phrases, matches);
  const Run* before = nullptr;
  for (auto run = runs.begin(); run != runs.end();) {
    const auto after = std::find_if(run, runs.end(), [](const Run& other) { return other.is_long; });
    for (; run != after; ++run) {
      if (before == nullptr || after == runs.end() || !lies_between(*run, *before, *after, script))
        std::fill(matches.begin() + run->first_phrase, matches.begin() + run->end_phrase, Match{});
    }
    if (run != runs.end()) before = &*run++;
  }
}

}  // namespace tacodca::corpus
