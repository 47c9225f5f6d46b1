#include "corpus/segment/anchors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>

#include "io/parallel.h"
#include "io/progress.h"

namespace tacodca::corpus {
namespace {

constexpr int kDecoyWords = 500;
constexpr std::size_t kLongestDecoyWord = 16;
/// So many words' states stay in the processor's cache.
constexpr int kTileWords = 3000;
constexpr int kNearWords = 100;
/// A search wider than this is made only now and then.
constexpr int kFarWords = 4000;

struct Window {
  int first_phrase = 0;
  int end_phrase = 0;
  long frames_before = 0;
  int frames = 0;
};

std::vector<Window> windows_of(std::span<const Phrase> phrases, int frames) {
  std::vector<Window> windows(1);
  for (const Phrase& phrase : phrases) {
    const Window last = windows.back();
    if (last.frames >= frames)
      windows.push_back({last.end_phrase, last.end_phrase, last.frames_before + last.frames});
    ++windows.back().end_phrase;
    windows.back().frames += phrase.frames();
  }
  if (windows.back().frames < frames / 3) windows.pop_back();
  return windows;
}

/// The script's words in a random order: what a wrong place in it looks like.
Script decoy_of(const Script& script) {
  std::mt19937 random(1);
  Script decoy(kDecoyWords);
  for (ScriptWord& word : decoy) {
    word = script[random() % script.size()];
    // No path would reach the end of a URL that is spelled out, and its score would swamp the others.
    word.letters.resize(std::min(word.letters.size(), kLongestDecoyWord));
  }
  decoy.back().after = Break::kSentence;
  return decoy;
}

/// After each phrase, for paths that may start anywhere among the words.
std::vector<Frontier> search(const Trellis& trellis, int first_word, int end_word,
                             std::span<const Phrase> phrases, std::span<const std::vector<float>> scores,
                             bool with_origins) {
  std::vector<Frontier> frontiers;
  Frontier start{first_word, std::vector<float>(end_word - first_word + 1)};
  for (std::size_t index = 0; index < phrases.size(); ++index) {
    start = trellis.after_pause(std::move(start), phrases[index].before.seconds());
    start.scores = frontiers.emplace_back(trellis.advance(start, scores[index], with_origins)).scores;
  }
  return frontiers;
}

/// The more places are tried, the better the best wrong one fits.
double least_significance(int words) { return 3.6 + 0.8 * std::log10(std::max(words, kDecoyWords)); }

long frames_between(std::span<const Phrase> phrases, int one, int other) {
  return count_frames(phrases.subspan(std::min(one, other), std::abs(one - other)));
}

int most_words_in(long frames) {
  return static_cast<int>(std::clamp<double>(kMaxWordsPerFrame * static_cast<double>(frames), 0, kFarWords));
}

}  // namespace

AnchorFinder::AnchorFinder(std::span<const Phrase> phrases, const Script& script, const LetterModel& model,
                           int threads)
    : phrases_(phrases),
      model_(model),
      trellis_(script, model),
      decoy_(decoy_of(script), model),
      threads_(threads) {}

Anchor AnchorFinder::best_place(int first_phrase, int end_phrase, int first_word, int end_word) const {
  const std::span<const Phrase> window = phrases_.subspan(first_phrase, end_phrase - first_phrase);
  std::vector<std::vector<float>> scores;
  int frames = 0;
  for (const Phrase& phrase : window) {
    scores.push_back(model_.score(phrase));
    frames += phrase.frames();
  }
  const int spoken = static_cast<int>(kMaxWordsPerFrame * frames) + 1;

  // Where the best path ends, tile by tile; and then, with origins, how it came there.
  std::vector<std::pair<float, int>> ends((end_word - first_word) / kTileWords + 1);
  io::parallel_for(ends.size(), threads_, [&](std::size_t tile) {
    const int first = first_word + static_cast<int>(tile) * kTileWords;
    const Frontier last =
        search(trellis_, first, std::min(end_word, first + kTileWords + spoken), window, scores, false)
            .back();
    ends[tile] = {std::ranges::max(last.scores), last.best_word()};
  });
  const auto [best, last_word] = std::ranges::max(ends, {}, &std::pair<float, int>::first);
  Anchor anchor{first_phrase, std::vector(window.size() + 1, last_word), best / static_cast<float>(frames)};
  const int from = std::max(0, last_word - spoken);
  const std::vector<Frontier> frontiers = search(trellis_, from, last_word, window, scores, true);
  for (std::size_t phrase = window.size(); phrase-- > 0;)
    anchor.words[phrase] = frontiers[phrase].origins[anchor.words[phrase + 1] - from];

  // Paths that end among the decoy's first words have had too few to spread over.
  std::vector<float> chance = search(decoy_, 0, decoy_.words(), window, scores, false).back().scores;
  chance.erase(chance.begin(), chance.begin() + std::min(spoken, kDecoyWords / 3));
  const double mean = std::reduce(chance.begin(), chance.end(), 0.0) / static_cast<double>(chance.size());
  double variance = 1;
  for (const float score : chance)
    variance += (score - mean) * (score - mean) / static_cast<double>(chance.size());
  anchor.chance_score = std::ranges::max(chance) / static_cast<float>(frames);
  anchor.significance = static_cast<float>((best - mean) / std::sqrt(variance));
  return anchor;
}

std::vector<Anchor> AnchorFinder::find(int window_frames, std::size_t most_windows,
                                       std::span<const Anchor> earlier) const {
  const std::vector<Window> windows = windows_of(phrases_, window_frames);
  const std::size_t count = std::min(windows.size(), most_windows);
  io::ProgressBar progress(earlier.empty() ? "Finding the text" : "Learning the voice",
                           static_cast<std::int64_t>(count));
  std::vector<Anchor> anchors;
  long anchored_frames = 0;
  int misses = 0;
  for (std::size_t index = 0; index < count; ++index, progress.advance()) {
    const Window& window = windows[index * windows.size() / count];
    const auto look = [&](int first, int end) -> std::optional<Anchor> {
      first = std::max(0, first - kNearWords);
      end = std::min(trellis_.words(), end + kNearWords);
      Anchor anchor = best_place(window.first_phrase, window.end_phrase, first, end);
      if (anchor.significance < least_significance(end - first)) return std::nullopt;
      return anchor;
    };
    // The nearest place comes first, since a text may repeat itself.
    const int last_word = anchors.empty() ? 0 : anchors.back().words.back();
    const int furthest = last_word + most_words_in(window.frames_before + window.frames - anchored_frames);
    std::optional<Anchor> anchor = look(last_word, furthest);
    if (!anchor && !earlier.empty()) {
      const Anchor& nearest = *std::ranges::min_element(earlier, {}, [&](const Anchor& other) {
        return std::abs(other.first_phrase - window.first_phrase);
      });
      const int distance =
          most_words_in(window.frames + frames_between(phrases_, nearest.first_phrase, window.first_phrase));
      anchor = look(nearest.words.front() - distance, nearest.words.back() + distance);
    }
    if (!anchor) {
      // One anchor alone may be chance.
      const bool is_lost = anchors.size() < 2 && earlier.empty();
      if (is_lost ? misses < 8 || misses % 4 == 0 : misses % 8 == 4) {
        anchor = look(0, trellis_.words());
      } else if (misses < 2) {
        anchor = look(last_word - kFarWords, furthest + kFarWords);
      }
    }
    misses = anchor ? 0 : misses + 1;
    if (!anchor) continue;
    anchored_frames = window.frames_before + window.frames;
    anchors.push_back(std::move(*anchor));
  }
  return anchors;
}

}  // namespace tacodca::corpus
