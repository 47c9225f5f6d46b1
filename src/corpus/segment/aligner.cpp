#include "corpus/segment/aligner.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "corpus/segment/certainty.h"
#include "corpus/segment/learning.h"
#include "corpus/segment/strays.h"
#include "io/progress.h"

namespace tacodca::corpus {
namespace {

constexpr int kBandWords = 80;
constexpr int kWidestBandWords = 2000;
/// Further than this from any anchor, a phrase is not looked for.
constexpr long kFurthestFrames = 6000;

// What a departure from the script costs, in frames of right words for wrong ones.
constexpr float kOmissionFrames = 8;
constexpr float kJumpFrames = 24;
constexpr float kUnknownPhraseFrames = 4;
/// A jump this far ahead at most is an omission, which is likelier than any other.
constexpr int kMaxOmittedWords = 30;
/// The fit at which a phrase is as likely to be something else.
constexpr float kUnknownFit = 0.3F;
constexpr double kLongestBreathSeconds = 1;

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
      return kBandWords + static_cast<int>(kMaxWordsPerFrame * static_cast<double>(frames));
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
      const bool is_omission = word >= jump_word && word <= jump_word + kMaxOmittedWords;
      const float jumped =
          -interruption_cost(word) - calibration_.worth(is_omission ? kOmissionFrames : kJumpFrames);
      const float went_on =
          frontier_.score_at(word) - jump_score + trellis_.pause_score(word, phrase.before.seconds());
      start.scores.push_back(std::max(jumped, went_on));
      step.is_jump.push_back(jumped > went_on);
    }
    frontier_ = trellis_.advance(start, scores, /*with_origins=*/true);
    const float unknown =
        static_cast<float>(phrase.frames()) * (calibration_.wrong + kUnknownFit * calibration_.margin()) -
        calibration_.worth(kUnknownPhraseFrames);
    for (int index = 0; index <= band.last - band.first; ++index) {
      const float passed = start.scores[index] + unknown - interruption_cost(band.first + index);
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

  float interruption_cost(int word) const {
    return calibration_.interruption_cost(break_before(script_, word));
  }

  /// The score and the word of the best path to jump from.
  std::pair<float, int> best_departure() const {
    std::pair best{frontier_.scores.empty() ? 0 : kImpossible, 0};
    for (int word = frontier_.first_word; word < frontier_.end_word(); ++word)
      best = std::max(best, {frontier_.scores[word - frontier_.first_word] - interruption_cost(word), word});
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
  const float fit = calibration.fit(std::reduce(path.scores.begin(), path.scores.end()) /
                                    static_cast<float>(path.scores.size()));
  // A poor fit counts for less in a voice that is hard to follow, where more of it is chance.
  match.score = 1 - (1 - fit) * std::sqrt(calibration.reliability());
  match.misfit_frames *= std::pow(calibration.reliability(), 0.75F);
}

/// Some sounds fit any words well and some fit none, so each sentence must also beat other words on its own
/// sound. One that does not becomes not found.
void drop_insignificant_sentences(std::span<const Phrase> phrases, const Script& script,
                                  const LetterModel& model, std::span<Match> matches) {
  constexpr double kMinSignificance = 2.3;
  constexpr double kFramesToReachIt = 100;
  constexpr int kMaxFrames = 500;  // A longer sentence is tested in parts.
  const AnchorFinder finder(phrases, script, model, 1);
  for (int first = 0, end = 1; first < std::ssize(matches); first = end++) {
    if (!matches[first].has_words()) continue;
    int frames = phrases[first].frames();
    while (end < std::ssize(matches) && matches[end].continues(matches[end - 1]) && frames < kMaxFrames &&
           break_before(script, matches[end].first_word) != Break::kSentence)
      frames += phrases[end++].frames();
    const Anchor place = finder.best_place(first, end, matches[first].first_word, matches[end - 1].end_word);
    if (place.significance < kMinSignificance * std::min(1.0, std::sqrt(frames / kFramesToReachIt)))
      std::ranges::fill(matches.subspan(first, end - first), Match{});
  }
}

}  // namespace

std::vector<Match> align_script(std::span<const Phrase> phrases, const Script& script, int threads) {
  const std::optional<AnchoredModel> voice = learn_voice(phrases, script, threads);
  if (!voice) return {};
  const auto& [model, anchors] = *voice;
  const Calibration calibration(anchors);
  const Trellis trellis(script, model);
  const std::vector<Band> bands = bands_of(phrases, anchors, trellis.words());
  io::ProgressBar progress("Aligning", 2 * std::ssize(phrases));
  PhraseSearch search(script, trellis, calibration);
  for (std::size_t index = 0; index < phrases.size(); ++index, progress.advance())
    search.add(phrases[index], bands[index], model.score(phrases[index]));
  std::vector<Match> matches = search.best_path();
  measure_certainty(phrases, script, model, trellis, calibration, matches);
  for (std::size_t index = 0; index < phrases.size(); ++index, progress.advance()) {
    Match& match = matches[index];
    if (!match.is_found) continue;
    measure_fit(match, trellis.align(match.first_word, match.end_word, model.score(phrases[index])),
                calibration);
    if (match.has_words() ? match.score < 0 && !match.is_sure()
                          : phrases[index].seconds() > kLongestBreathSeconds)
      match = {};
  }
  drop_insignificant_sentences(phrases, script, model, matches);
  drop_stray_matches(phrases, script, matches);
  return matches;
}

}  // namespace tacodca::corpus
