#include "corpus/segment/trellis.h"

#include <algorithm>
#include <array>

namespace tacodca::corpus {
namespace {

/// For half a letter that takes no time, and for a sentence that ends without a gap.
constexpr float kSkipScore = -1;
constexpr float kRunOnScore = -3;
/// Two impossible states stand before the first, so that the recursion has no special cases.
constexpr int kMargin = 2;

/// One frame of advance(), over a band of states so wide that it must run in SIMD lanes and keep no table.
/// With `kLabels`, a label travels with each path, to say where it began.
template <bool kLabels>
void band_step(int count, const float* __restrict skips, const float* __restrict scores,
               const int* __restrict labels, float* __restrict next_scores, int* __restrict next_labels) {
  for (int state = 0; state < count; ++state) {
    const float skipped = scores[state] + skips[state];
    const float moved = scores[state + 1];
    const float stayed = scores[state + 2];
    const int skipped_label = labels[state];
    const int moved_label = labels[state + 1];
    const int stayed_label = labels[state + 2];
    const float entered = std::max(moved, skipped);
    const int entered_label = moved < skipped ? skipped_label : moved_label;
    next_scores[state + kMargin] += std::max(stayed, entered);
    if (kLabels) next_labels[state + kMargin] = stayed < entered ? entered_label : stayed_label;
  }
}

}  // namespace

int Frontier::best_word() const {
  return first_word + static_cast<int>(std::ranges::max_element(scores) - scores.begin());
}

Trellis::Trellis(const Script& script, const LetterModel& model)
    : columns_(model.columns()), letter_score_(model.letter_score()) {
  const auto add = [&](State state, float skip_score) {
    states_.push_back(state);
    column_of_.push_back(model.column_of(state));
    skip_scores_.push_back(skip_score);
  };
  for (int word = 0; word <= std::ssize(script); ++word) {
    gap_before_.push_back(static_cast<int>(states_.size()));
    break_before_.push_back(break_before(script, word));
    add(kGapState, kSkipScore);
    if (word == std::ssize(script)) break;
    const std::string& letters = script[word].letters;
    const Break before = break_before(script, word);
    const int previous = before == Break::kNone ? script[word - 1].letters.back() - 'a' : kNoLetter;
    const int next = script[word].after == Break::kNone ? script[word + 1].letters[0] - 'a' : kNoLetter;
    for (std::size_t at = 0; at < letters.size(); ++at) {
      add(letter_state(letters[at] - 'a', 0, at > 0 ? letters[at - 1] - 'a' : previous),
          at > 0                       ? kSkipScore
          : before == Break::kSentence ? kRunOnScore
                                       : 0);
      add(letter_state(letters[at] - 'a', 1, at + 1 < letters.size() ? letters[at + 1] - 'a' : next),
          kSkipScore);
    }
  }
}

float Trellis::pause_score(int word, double seconds) const {
  constexpr double kLongPauseSeconds = 0.5;
  constexpr std::array<float, 3> kLongPauseScores = {-4, -1, 0};  // For each Break.
  return kLongPauseScores[static_cast<int>(break_before_[word])] *
         static_cast<float>(std::min(1.0, seconds / kLongPauseSeconds));
}

Frontier Trellis::after_pause(Frontier frontier, double seconds) const {
  for (int word = frontier.first_word; word < frontier.end_word(); ++word)
    frontier.scores[word - frontier.first_word] += pause_score(word, seconds);
  return frontier;
}

Frontier Trellis::advance(const Frontier& start, std::span<const float> scores, bool with_origins) const {
  const int first = gap_before_[start.first_word];
  const int count = gap_before_[start.end_word() - 1] + 1 - first;
  const auto place_of = [&](int word) { return gap_before_[word] - first + kMargin; };
  // Every path between two words passes the same letters, so these are counted outside the recursion.
  const auto letters_score = [&](int word) {
    return letter_score_ * static_cast<float>(letters(start.first_word, word));
  };
  std::vector<float> now(count + kMargin, kImpossible);
  std::vector<int> origins(count + kMargin);
  std::vector<float> next = now;
  std::vector<int> next_origins = origins;
  for (int word = start.first_word; word < start.end_word(); ++word) {
    now[place_of(word)] = start.scores[word - start.first_word] - letters_score(word);
    origins[place_of(word)] = word;
  }
  for (std::size_t frame = 0; frame < scores.size(); frame += columns_) {
    for (int state = 0; state < count; ++state)
      next[state + kMargin] = scores[frame + column_of_[first + state]];
    const auto step = with_origins ? band_step<true> : band_step<false>;
    step(count, &skip_scores_[first], now.data(), origins.data(), next.data(), next_origins.data());
    now.swap(next);
    origins.swap(next_origins);
  }
  Frontier end{start.first_word};
  for (int word = start.first_word; word < start.end_word(); ++word) {
    end.scores.push_back(now[place_of(word)] + letters_score(word));
    end.origins.push_back(origins[place_of(word)]);
  }
  return end;
}

ForcedAlignment Trellis::align(int first_word, int end_word, std::span<const float> scores) const {
  const int first = gap_before_[first_word];
  const int count = gap_before_[end_word] + 1 - first;
  std::vector<audio::HmmState> hmm(count);
  for (int state = 0; state < count; ++state) {
    hmm[state] = {column_of_[first + state], {{{state, 0}}}};
    if (state > 0) hmm[state].arcs[1] = {state - 1, 0};
    if (state > 1) hmm[state].arcs[2] = {state - 2, skip_scores_[first + state]};
  }
  const std::vector<int> best = audio::best_path(hmm, scores, columns_);
  const std::size_t frames = best.size();
  ForcedAlignment path{std::vector<State>(frames), std::vector<float>(frames), std::vector<float>(frames)};
  const float letters_share =
      letter_score_ * static_cast<float>(letters(first_word, end_word)) / static_cast<float>(frames);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const int state = best[frame];
    path.states[frame] = states_[first + state];
    path.scores[frame] = scores[frame * columns_ + column_of_[first + state]] + letters_share;
    if (state == (frame == 0 ? 0 : best[frame - 1]) + 2)
      path.skip_scores[frame] = skip_scores_[first + state];
  }
  return path;
}

}  // namespace tacodca::corpus
