#include "corpus/segment/aligner.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "corpus/segment/anchors.h"
#include "corpus/segment/strays.h"
#include "io/progress.h"

namespace tacodca::corpus {
namespace {

constexpr int kWindowFrames = 750;
/// The first model knows little, so it needs more to be sure of a place.
constexpr int kFirstWindowFrames = 1500;
/// A quarter of an hour is enough to learn a voice's letters from.
constexpr int kLearningFrames = 45'000;
constexpr int kLearningRounds = 3;

constexpr int kBandWords = 80;
constexpr int kWidestBandWords = 2000;
/// Further than this from any anchor, a phrase is not looked for.
constexpr long kFurthestFrames = 6000;

// What a departure from the script costs, in frames of right words for wrong ones.
constexpr float kJumpFrames = 12;
constexpr float kUnknownPhraseFrames = 4;
constexpr std::array<float, 3> kInterruptionFrames = {12, 6, 0};  // For each Break.
/// The fit at which a phrase is as likely to be something else.
constexpr float kUnknownFit = 0.3F;
constexpr double kLongestBreathSeconds = 1;

/// The score of a frame for the right words, and for the best of wrong ones.
struct Calibration {
  float right = 0;
  float wrong = 0;

  explicit Calibration(std::vector<Anchor> anchors) {
    const auto median = [&](float Anchor::* field) {
      std::ranges::nth_element(anchors, anchors.begin() + std::ssize(anchors) / 2, {}, field);
      return anchors[anchors.size() / 2].*field;
    };
    wrong = median(&Anchor::chance_score);
    right = std::max(median(&Anchor::score), wrong + 0.01F);
  }
  float margin() const { return right - wrong; }
  float fit(float score) const { return (score - wrong) / margin(); }
};

LetterModel learn_from(std::span<const Anchor> anchors, std::span<const Phrase> phrases, const Script& script,
                       const LetterModel& model, bool with_neighbours) {
  const Trellis trellis(script, model);
  std::vector<AlignedPhrase> aligned;
  for (const Anchor& anchor : anchors) {
    for (std::size_t index = 0; index + 1 < anchor.words.size(); ++index) {
      const Phrase& phrase = phrases[anchor.first_phrase + index];
      aligned.push_back(
          {&phrase, trellis.align(anchor.words[index], anchor.words[index + 1], model.score(phrase)).states});
    }
  }
  return {aligned, with_neighbours};
}

/// A model comes to fit whatever it learns from, even the wrong text. So half of the anchors must teach it
/// enough to find the other half.
bool is_borne_out(std::span<const Anchor> anchors, std::span<const Phrase> phrases, const Script& script,
                  const LetterModel& model) {
  constexpr std::size_t kMostTested = 8;
  constexpr float kLeastHeldOutSignificance = 7;
  const std::size_t pairs = std::min(anchors.size() / 2, kMostTested);
  if (pairs == 0) return false;
  const auto pair_at = [&](std::size_t pair) {
    return anchors.subspan(pair * (anchors.size() / 2) / pairs * 2, 2);
  };
  std::vector<Anchor> taught;
  taught.reserve(pairs);
  for (std::size_t pair = 0; pair < pairs; ++pair) taught.push_back(pair_at(pair)[0]);
  const LetterModel pupil = learn_from(taught, phrases, script, model, /*with_neighbours=*/false);
  const AnchorFinder finder(phrases, script, pupil, 1);
  std::size_t found = 0;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const Anchor& held_out = pair_at(pair)[1];
    found += finder
                 .best_place(held_out.first_phrase, held_out.end_phrase(), held_out.words.front(),
                             held_out.words.back())
                 .significance > kLeastHeldOutSignificance;
  }
  return found * 2 > pairs;
}

/// The words among which a phrase is looked for; none if first > last.
struct Band {
  int first = 0;
  int last = -1;
};

std::vector<Band> bands_of(std::span<const Phrase> phrases, std::span<const Anchor> anchors, int words) {
  std::vector<long> frames_before(1);
  for (const Phrase& phrase : phrases) frames_before.push_back(frames_before.back() + phrase.frames());
  const auto around = [&](const Anchor& anchor, int phrase) {
    const long before = std::max(0L, frames_before[anchor.first_phrase] - frames_before[phrase]);
    const long after = std::max(0L, frames_before[phrase + 1] - frames_before[anchor.end_phrase()]);
    const auto reach = [](long frames) {
      return kBandWords + static_cast<int>(kMostWordsPerFrame * static_cast<double>(frames));
    };
    return std::pair(before + after, Band{std::max(0, anchor.words.front() - reach(before)),
                                          std::min(words, anchor.words.back() + reach(after))});
  };
  std::vector<Band> bands;
  auto next = anchors.begin();
  for (int phrase = 0; phrase < std::ssize(phrases); ++phrase) {
    while (next + 1 != anchors.end() && next->end_phrase() <= phrase) ++next;
    const auto [distance, band] = around(*next, phrase);
    const auto [distance_back, band_back] = around(next == anchors.begin() ? *next : *(next - 1), phrase);
    const Band both{std::min(band.first, band_back.first), std::max(band.last, band_back.last)};
    if (std::min(distance, distance_back) > kFurthestFrames || phrases[phrase].frames() == 0) {
      bands.emplace_back();
    } else {
      bands.push_back(both.last - both.first <= kWidestBandWords ? both
                      : distance < distance_back                 ? band
                                                                 : band_back);
    }
  }
  return bands;
}

/// The Viterbi search from phrase to phrase. In each pause the reader goes on, or jumps to any word of the
/// band; each phrase is the next words, or unknown.
class PhraseSearch {
 public:
  PhraseSearch(const Script& script, const Trellis& trellis, const Calibration& calibration)
      : script_(script), trellis_(trellis), calibration_(calibration) {}

  void add(const Phrase& phrase, Band band, std::span<const float> scores) {
    Step& step = steps_.emplace_back(Step{band.first});
    if (band.first > band.last) return;
    Frontier start{band.first};
    const auto [jump_score, jump_word] = best_departure();
    step.jumped_from = jump_word;
    for (int word = band.first; word <= band.last; ++word) {
      const float jumped = -cost(kInterruptionFrames, word) - kJumpFrames * calibration_.margin();
      const bool is_reached = word >= frontier_.first_word && word < frontier_.end_word();
      const float went_on = is_reached ? frontier_.scores[word - frontier_.first_word] - jump_score +
                                             trellis_.pause_score(word, phrase.before.seconds())
                                       : kImpossible;
      start.scores.push_back(std::max(jumped, went_on));
      step.is_jump.push_back(jumped > went_on);
    }
    frontier_ = trellis_.advance(start, scores, /*with_origins=*/true);
    const float unknown =
        static_cast<float>(phrase.frames()) * (calibration_.wrong + kUnknownFit * calibration_.margin()) -
        kUnknownPhraseFrames * calibration_.margin();
    for (int index = 0; index <= band.last - band.first; ++index) {
      const float passed = start.scores[index] + unknown - cost(kInterruptionFrames, band.first + index);
      if (passed <= frontier_.scores[index]) continue;
      frontier_.scores[index] = passed;
      frontier_.origins[index] = kUnknown;
    }
    step.origins = std::move(frontier_.origins);
  }

  std::vector<Match> best_path() const {
    std::vector<Match> matches(steps_.size());
    int word = best_departure().second;
    for (std::size_t index = steps_.size(); index-- > 0;) {
      const Step& step = steps_[index];
      if (step.origins.empty()) continue;
      if (const int origin = step.origins[word - step.first_word]; origin != kUnknown)
        matches[index] = {true, origin, std::exchange(word, origin)};
      if (step.is_jump[word - step.first_word]) word = step.jumped_from;
    }
    return matches;
  }

 private:
  static constexpr int kUnknown = -1;

  struct Step {
    int first_word = 0;
    int jumped_from = 0;
    std::vector<bool> is_jump;  ///< For each word at which the phrase could begin.
    std::vector<int> origins;   ///< For each word at which it could end.
  };

  float cost(const std::array<float, 3>& frames, int word) const {
    return frames[static_cast<int>(break_before(script_, word))] * calibration_.margin();
  }

  /// The score and the word of the best path to jump from.
  std::pair<float, int> best_departure() const {
    std::pair best{frontier_.scores.empty() ? 0 : kImpossible, 0};
    for (int word = frontier_.first_word; word < frontier_.end_word(); ++word)
      best = std::max(
          best, {frontier_.scores[word - frontier_.first_word] - cost(kInterruptionFrames, word), word});
    return best;
  }

  const Script& script_;
  const Trellis& trellis_;
  Calibration calibration_;
  Frontier frontier_;
  std::vector<Step> steps_;
};

void measure_fit(Match& match, ForcedAlignment path, const Calibration& calibration) {
  constexpr int kLongestStateFrames = 20;
  // A word that was not read shows only in the states that the path hurries over.
  constexpr float kSkipWeight = 2;
  float misfit = 0;
  for (int frame = 0, held = 0; frame < std::ssize(path.scores); ++frame) {
    float& score = path.scores[frame];
    // A note of music fits one state well for longer than any sound of speech lasts.
    held = frame > 0 && path.states[frame] == path.states[frame - 1] ? held + 1 : 1;
    if (held > kLongestStateFrames) score = std::min(score, calibration.wrong - calibration.margin());
    misfit = std::max(0.0F, misfit - calibration.fit(score + kSkipWeight * path.skip_scores[frame]));
    match.misfit_frames = std::max(match.misfit_frames, misfit);
  }
  match.score = calibration.fit(std::reduce(path.scores.begin(), path.scores.end()) /
                                static_cast<float>(path.scores.size()));
}

}  // namespace

std::vector<Match> align_script(std::span<const Phrase> phrases, const Script& script, int threads) {
  LetterModel model;
  std::vector<Anchor> anchors;
  for (int round = 0; round < kLearningRounds; ++round) {
    const int frames = round == 0 ? kFirstWindowFrames : kWindowFrames;
    anchors = AnchorFinder(phrases, script, model, threads).find(frames, kLearningFrames / frames, anchors);
    if (anchors.empty()) return {};
    model = learn_from(anchors, phrases, script, model, /*with_neighbours=*/round > 0);
  }
  if (!is_borne_out(anchors, phrases, script, model)) return {};
  anchors = AnchorFinder(phrases, script, model, threads).find(kWindowFrames, phrases.size(), anchors);
  if (anchors.empty()) return {};

  const Calibration calibration(anchors);
  const Trellis trellis(script, model);
  const std::vector<Band> bands = bands_of(phrases, anchors, trellis.words());
  io::ProgressBar progress("Aligning", 2 * std::ssize(phrases));
  PhraseSearch search(script, trellis, calibration);
  for (std::size_t index = 0; index < phrases.size(); ++index, progress.advance())
    search.add(phrases[index], bands[index], model.score(phrases[index]));
  std::vector<Match> matches = search.best_path();
  for (std::size_t index = 0; index < phrases.size(); ++index, progress.advance()) {
    Match& match = matches[index];
    if (!match.is_found) continue;
    measure_fit(match, trellis.align(match.first_word, match.end_word, model.score(phrases[index])),
                calibration);
    if (match.has_words() ? match.score < 0 : phrases[index].seconds() > kLongestBreathSeconds) match = {};
  }
  drop_stray_matches(phrases, script, matches);
  return matches;
}

}  // namespace tacodca::corpus
