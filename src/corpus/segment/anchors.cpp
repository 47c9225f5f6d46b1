#include "corpus/segment/anchors.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <optional>
#include <random>

#include "io/progress.h"

namespace tacodca::corpus {
namespace {

constexpr int kWindowFrames = 750;
constexpr int kDecoyWords = 500;
/// Standard deviations over the decoy's scores.
constexpr double kLeastSignificance = 5.5;
constexpr int kNearWords = 100;
/// A search wider than this is made only now and then.
constexpr int kFarWords = 4000;

struct Window {
  int first_phrase = 0;
  int end_phrase = 0;
  long frames_before = 0;
  int frames = 0;
};

std::vector<Window> windows_of(std::span<const Phrase> phrases) {
  std::vector<Window> windows(1);
  for (const Phrase& phrase : phrases) {
    const Window last = windows.back();
    if (last.frames >= kWindowFrames) windows.push_back({last.end_phrase, last.end_phrase, last.frames_before + last.frames});
    ++windows.back().end_phrase;
    windows.back().frames += phrase.frames();
  }
  if (windows.back().frames < kWindowFrames / 3) windows.pop_back();
  return windows;
}

/// The script's words in a random order: what a wrong place in it looks like.
Script decoy_of(const Script& script) {
  std::mt19937 random(1);
  Script decoy(kDecoyWords);
  for (ScriptWord& word : decoy) word = script[random() % script.size()];
  decoy.back().after = Break::kSentence;
  return decoy;
}

/// After each phrase, for paths that may start anywhere among the words.
std::vector<Frontier> search(const Trellis& trellis, int first_word, int end_word, std::span<const std::vector<float>> scores) {
  const Frontier start{first_word, std::vector<float>(end_word - first_word + 1)};
  std::vector<Frontier> frontiers;
  frontiers.reserve(scores.size());
  for (const std::vector<float>& phrase : scores) frontiers.push_back(trellis.advance(frontiers.empty() ? start : frontiers.back(), phrase));
  return frontiers;
}

std::optional<Anchor> find_anchor(const Window& window, std::span<const std::vector<float>> scores, const Trellis& trellis,
                                  const Trellis& decoy, int first_word, int end_word) {
  const std::vector<float> all_chance = search(decoy, 0, decoy.words(), scores).back().scores;
  // Paths that end among the first words have had too few to spread over.
  const std::span<const float> chance = std::span(all_chance).subspan(kNearWords);
  const double mean = std::reduce(chance.begin(), chance.end(), 0.0) / static_cast<double>(chance.size());
  double variance = 0;
  for (const float score : chance) variance += (score - mean) * (score - mean) / static_cast<double>(chance.size());

  const std::vector<Frontier> frontiers = search(trellis, first_word, end_word, scores);
  const float best = std::ranges::max(frontiers.back().scores);
  if (getenv("DBG")) fprintf(stderr, "%.1f ", (best - mean) / std::sqrt(variance));
  if (best - mean <= kLeastSignificance * std::sqrt(variance) + 1) return std::nullopt;
  const auto frames = static_cast<float>(window.frames);
  Anchor anchor{window.first_phrase, std::vector(scores.size() + 1, frontiers.back().best_word()), best / frames,
                std::ranges::max(chance) / frames};
  for (std::size_t phrase = scores.size(); phrase-- > 0;)
    anchor.words[phrase] = frontiers[phrase].origins[anchor.words[phrase + 1] - first_word];
  return anchor;
}

}  // namespace

std::vector<Anchor> find_anchors(std::span<const Phrase> phrases, const Script& script, const LetterModel& model,
                                 std::size_t most_windows) {
  const Trellis trellis(script, model);
  const Trellis decoy(decoy_of(script), model);
  const std::vector<Window> windows = windows_of(phrases);
  const std::size_t count = std::min(windows.size(), most_windows);
  io::ProgressBar progress("Finding the text", static_cast<std::int64_t>(count));
  std::vector<Anchor> anchors;
  long anchored_frames = 0;
  int misses = 0;
  for (std::size_t index = 0; index < count; ++index, progress.advance()) {
    const Window& window = windows[index * windows.size() / count];
    const int last_word = anchors.empty() ? 0 : anchors.back().words.back();
    const auto ahead = static_cast<int>(kMostWordsPerFrame * static_cast<double>(window.frames_before + window.frames - anchored_frames));
    const bool is_time_to_look_everywhere = anchors.empty() ? misses < 4 || misses % 4 == 0 : misses % 8 == 4;
    const int reach = is_time_to_look_everywhere ? trellis.words() : std::min(kNearWords << std::min(2 * misses, 8), kFarWords);

    std::vector<std::vector<float>> scores;
    for (int phrase = window.first_phrase; phrase < window.end_phrase; ++phrase) scores.push_back(model.score(phrases[phrase]));
    std::optional<Anchor> anchor = find_anchor(window, scores, trellis, decoy, std::max(0, last_word - reach),
                                               std::min(trellis.words(), last_word + std::min(ahead, kFarWords) + reach));
    misses = anchor ? 0 : misses + 1;
    if (!anchor) continue;
    anchors.push_back(std::move(*anchor));
    anchored_frames = window.frames_before + window.frames;
  }
  if (getenv("DBG")) fprintf(stderr, "\n%zu of %zu\n", anchors.size(), count);
  return anchors;
}

}  // namespace tacodca::corpus
