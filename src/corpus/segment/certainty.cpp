#include "corpus/segment/certainty.h"

#include <algorithm>
#include <vector>

namespace tacodca::corpus {
namespace {

constexpr int kReachWords = 6;
constexpr std::size_t kPhrasesAhead = 4;

/// The paths that stand near the match's words.
Frontier paths_near(const Match& match, const Frontier& all, int words) {
  Frontier near{std::max(0, match.first_word - kReachWords)};
  for (int word = near.first_word; word <= std::min(words, match.end_word + kReachWords); ++word)
    near.scores.push_back(all.score_at(word));
  return near;
}

/// The certainty at each pause of a run of matches that follow one another, its two ends included. A rival
/// search is forbidden the chosen word at that pause, and a few phrases later it is so far behind the best.
std::vector<float> certainties_in(std::span<const Phrase> phrases, std::span<const Match> run,
                                  const Script& script, const LetterModel& model, const Trellis& trellis,
                                  const Calibration& calibration) {
  const auto interrupted = [&](Frontier frontier) {
    for (int word = frontier.first_word; word < frontier.end_word(); ++word)
      frontier.scores[word - frontier.first_word] -=
          calibration.interruption_cost(break_before(script, word));
    return frontier;
  };
  Frontier best = paths_near(run[0], {}, trellis.words());
  std::ranges::fill(best.scores, 0);
  best = interrupted(best);
  std::vector<float> certainties;
  std::vector<Frontier> rivals;  // The rival paths of the pauses that have no certainty yet.
  const auto add_rival = [&](int word) {
    rivals.emplace_back(best).scores[word - best.first_word] = kImpossible;
  };
  add_rival(run[0].first_word);
  for (std::size_t index = 0; index < run.size(); ++index) {
    const std::vector<float> scores = model.score(phrases[index]);
    const double pause_seconds = index == 0 ? 0 : phrases[index].before.seconds();
    const auto advance = [&](Frontier& frontier) {
      frontier = trellis.advance(
          trellis.after_pause(paths_near(run[index], frontier, trellis.words()), pause_seconds), scores,
          /*with_origins=*/false);
    };
    advance(best);
    std::ranges::for_each(rivals, advance);
    const int word = run[index].end_word;
    if (rivals.size() == kPhrasesAhead) {
      certainties.push_back(best.score_at(word) - rivals.front().score_at(word));
      rivals.erase(rivals.begin());
    }
    add_rival(word);
  }
  for (const Frontier& rival : rivals)
    certainties.push_back(std::ranges::max(interrupted(best).scores) -
                          std::ranges::max(interrupted(rival).scores));
  return certainties;
}

}  // namespace

void measure_certainty(std::span<const Phrase> phrases, const Script& script, const LetterModel& model,
                       const Trellis& trellis, const Calibration& calibration, std::span<Match> matches) {
  for (std::size_t first = 0, end = 1; first < matches.size(); first = end++) {
    if (!matches[first].is_found) continue;
    while (end < matches.size() && matches[end].continues(matches[end - 1])) ++end;
    const std::span<Match> run = matches.subspan(first, end - first);
    const std::vector<float> certainties =
        certainties_in(phrases.subspan(first, run.size()), run, script, model, trellis, calibration);
    for (std::size_t index = 0; index < run.size(); ++index) {
      run[index].start_certainty_frames = certainties[index] / calibration.worth(1);
      run[index].end_certainty_frames = certainties[index + 1] / calibration.worth(1);
    }
  }
}

}  // namespace tacodca::corpus
