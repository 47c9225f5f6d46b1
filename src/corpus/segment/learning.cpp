#include "corpus/segment/learning.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tacodca::corpus {
namespace {

constexpr int kWindowFrames = 750;
/// A quarter of an hour is enough to learn a voice's letters from.
constexpr int kLearningFrames = 45'000;

LetterModel learn_from(std::span<const Anchor> anchors, std::span<const Phrase> phrases, const Script& script,
                       const LetterModel& model, bool with_neighbours) {
  const Trellis trellis(script, model);
  std::vector<AlignedPhrase> aligned;
  for (const Anchor& anchor : anchors) {
    for (std::size_t index = 0; index + 1 < anchor.words.size(); ++index) {
      const Phrase& phrase = phrases[anchor.first_phrase + index];
      const int first = anchor.words[index];
      const int end = anchor.words[index + 1];
      aligned.push_back(
          {&phrase, trellis.align(first, end, model.score(phrase)).states, trellis.letters(first, end)});
    }
  }
  return {aligned, with_neighbours};
}

/// Learns from the passages that the first model finds, and then from those that the better one finds.
AnchoredModel learn_from_anchors(std::span<const Phrase> phrases, const Script& script, int threads) {
  constexpr int kRounds = 3;
  LetterModel model;
  std::vector<Anchor> anchors;
  for (int round = 0; round < kRounds; ++round) {
    // The first model knows little, so it needs more to be sure of a place.
    const int frames = round == 0 ? 2 * kWindowFrames : kWindowFrames;
    anchors = AnchorFinder(phrases, script, model, threads).find(frames, kLearningFrames / frames, anchors);
    if (anchors.empty()) return {};
    model = learn_from(anchors, phrases, script, model, /*with_neighbours=*/round > 0);
  }
  anchors = AnchorFinder(phrases, script, model, threads).find(kWindowFrames, phrases.size(), anchors);
  return {std::move(model), std::move(anchors)};
}

/// The best path that reads the whole script once, in order, if the recording is long enough for that.
std::optional<Anchor> align_in_order(std::span<const Phrase> phrases, const Script& script,
                                     const LetterModel& model, float model_weight) {
  const Trellis trellis(script, model);
  Frontier frontier{0, std::vector(script.size() + 1, kImpossible)};
  frontier.scores[0] = 0;
  std::vector<std::vector<int>> origins;
  for (const Phrase& phrase : phrases) {
    std::vector<float> scores = model.score(phrase);
    for (float& score : scores) score *= model_weight;
    frontier = trellis.advance(trellis.after_pause(frontier, phrase.before.seconds()), scores,
                               /*with_origins=*/true);
    origins.push_back(std::move(frontier.origins));
  }
  if (frontier.scores.back() <= kImpossible) return std::nullopt;
  Anchor whole{0, std::vector(phrases.size() + 1, trellis.words())};
  for (std::size_t index = phrases.size(); index-- > 0;)
    whole.words[index] = origins[index][whole.words[index + 1]];
  return whole;
}

/// A flat start, for a voice that the first model cannot follow, such as one with a strong accent. It
/// supposes that the script was read as it stands, and the anchors then show where that is true.
AnchoredModel learn_in_order(std::span<const Phrase> phrases, const Script& script, int threads) {
  // Annealing: the pauses and the lengths of the words count for most while the model knows least.
  constexpr std::array kModelWeights = {0.03F, 0.1F, 0.3F, 1.0F, 1.0F};
  constexpr long kMinWindowWords = 30;
  LetterModel model;
  for (const float weight : kModelWeights) {
    const std::optional<Anchor> whole = align_in_order(phrases, script, model, weight);
    if (!whole) return {};
    model = learn_from({&*whole, 1}, phrases, script, model, /*with_neighbours=*/weight == 1);
  }
  const long frames = count_frames(phrases) * kMinWindowWords / std::ssize(script);
  std::vector<Anchor> anchors =
      AnchorFinder(phrases, script, model, threads)
          .find(static_cast<int>(std::clamp<long>(frames, kWindowFrames, 3 * kWindowFrames)), phrases.size(),
                {});
  return {std::move(model), std::move(anchors)};
}

/// How many frames the anchors hold, or 0 if they may all be chance: those are few, or barely significant.
long anchored_frames(std::span<const Anchor> anchors, std::span<const Phrase> phrases) {
  constexpr float kMinMeanSignificance = 7;
  long frames = 0;
  float excess = 0;
  for (const Anchor& anchor : anchors) {
    frames += count_frames(phrases.subspan(anchor.first_phrase, anchor.words.size() - 1));
    excess += anchor.significance - kMinMeanSignificance;
  }
  return anchors.size() > 1 && excess > 0 ? frames : 0;
}

}  // namespace

std::optional<AnchoredModel> learn_voice(std::span<const Phrase> phrases, const Script& script, int threads) {
  const long frames = count_frames(phrases);
  const auto coverage = [&](const AnchoredModel& one) { return anchored_frames(one.anchors, phrases); };
  AnchoredModel best = learn_from_anchors(phrases, script, threads);
  // The flat start's time grows with the frames times the words.
  const bool may_start_flat =
      frames <= kLearningFrames &&
      static_cast<double>(script.size()) < kMaxWordsPerFrame * static_cast<double>(frames);
  if (may_start_flat && coverage(best) < frames * 9 / 10) {
    AnchoredModel in_order = learn_in_order(phrases, script, threads);
    if (coverage(in_order) > coverage(best)) best = std::move(in_order);
  }
  return coverage(best) > 0 ? std::optional(std::move(best)) : std::nullopt;
}

}  // namespace tacodca::corpus
