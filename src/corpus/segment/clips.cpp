#include "corpus/segment/clips.h"

#include <algorithm>
#include <array>
#include <optional>

namespace tacodca::corpus {
namespace {

constexpr float kMinClipScore = 0.6F;
constexpr double kLongestInnerPauseSeconds = 1.5;
/// A shorter pause may be the closure of a stop, and a short sound beside it the rest of the word.
constexpr double kSurePauseSeconds = 0.2;
constexpr double kLongestSyllableSeconds = 0.5;
constexpr double kLongestClosureSeconds = 0.4;
/// The certainty that a cut needs at each kind of Break.
constexpr std::array<float, 3> kMinCertaintyFrames = {5, 3, 1};

class ClipChooser {
 public:
  ClipChooser(std::span<const Phrase> phrases, std::span<const Match> matches, const Script& script)
      : phrases_(phrases), matches_(matches), script_(script) {}

  /// By dynamic programming over the pauses: the most seconds of speech, less the cost of the cuts.
  std::vector<ChosenClip> choose() const {
    const int count = static_cast<int>(phrases_.size());
    std::vector<double> worth(count + 1);
    std::vector<std::optional<ChosenClip>> last_clip(count + 1);
    for (int end = 1; end <= count; ++end) {
      worth[end] = worth[end - 1];
      double speech = 0;
      double pauses = 0;
      for (int first = end - 1; first >= 0 && matches_[end - 1].has_words(); --first) {
        if (matches_[first].is_doubted() || (first < end - 1 && !goes_on(first)) ||
            speech > kLongestClipSeconds)
          break;
        speech += matches_[first].has_words() ? phrases_[first].seconds() : 0;
        if (first < end - 1) pauses += pause_cost(first);
        const std::optional<ChosenClip> clip = clip_of(first, end);
        if (!clip) continue;
        const double total = worth[first] + speech - pauses - cut_cost(first, -1) - cut_cost(end - 1, 1);
        if (total <= worth[end]) continue;
        worth[end] = total;
        last_clip[end] = clip;
      }
    }
    std::vector<ChosenClip> clips;
    for (int end = count; end > 0; end = last_clip[end] ? last_clip[end]->first_phrase : end - 1) {
      if (last_clip[end]) clips.push_back(*last_clip[end]);
    }
    return clips;
  }

 private:
  /// In seconds of speech that would be worth it.
  double cut_cost(int phrase, int side) const {
    const Break mark = break_before(script_, word_at(phrase, side));
    if (mark == Break::kSentence) return -0.01;
    return (mark == Break::kClause ? 0.1 : 0.6) + (has_close_neighbour(phrase, side) ? 0.2 : 0);
  }

  /// The cost of keeping the pause after a phrase inside a clip. A voice learns to halt at random from long
  /// pauses that the text does not foretell, so one of those costs a little more than a cut there.
  double pause_cost(int phrase) const {
    // Not beside what may be a stray syllable, whose word may lie across the pause.
    if (may_be_a_syllable(phrase, -1) || may_be_a_syllable(phrase + 1, 1)) return 0;
    const int word = matches_[phrase].end_word;
    const double usual_seconds = break_before(script_, word) == Break::kNone ? 0.3 : 0.6;
    return phrases_[phrase].after.seconds() > usual_seconds ? std::max(0.0, 2.1 * cut_cost(phrase, 1)) : 0;
  }

  /// Whether the next phrase has the next words.
  bool follows(int phrase) const {
    return phrase >= 0 && phrase + 1 < std::ssize(phrases_) && !matches_[phrase].is_doubted() &&
           !matches_[phrase + 1].is_doubted() && matches_[phrase + 1].continues(matches_[phrase]) &&
           phrases_[phrase].recording == phrases_[phrase + 1].recording;
  }
  bool goes_on(int phrase) const {
    return follows(phrase) && phrases_[phrase].after.seconds() <= kLongestInnerPauseSeconds;
  }

  // A side is -1 for the start of a phrase, and 1 for its end.
  const audio::Pause& pause_at(int phrase, int side) const {
    return side < 0 ? phrases_[phrase].before : phrases_[phrase].after;
  }

  /// The word after a cut there.
  int word_at(int phrase, int side) const {
    return side < 0 ? matches_[phrase].first_word : matches_[phrase].end_word;
  }

  /// Whether only a very short word lies between here and a mark. The pause is then likelier to be the
  /// mark's.
  bool is_beside_a_mark(int word) const {
    const auto is_brief = [&](int index) { return script_[index].letters.size() <= 2; };
    return (is_brief(word - 1) && break_before(script_, word - 1) != Break::kNone) ||
           (word < std::ssize(script_) && is_brief(word) && script_[word].after != Break::kNone);
  }

  bool has_close_neighbour(int phrase, int side) const {
    const int next = phrase + side;
    return next >= 0 && next < std::ssize(phrases_) &&
           phrases_[next].recording == phrases_[phrase].recording &&
           pause_at(phrase, side).seconds() < kSurePauseSeconds;
  }

  bool is_short(int phrase) const { return phrases_[phrase].seconds() < kLongestSyllableSeconds; }

  /// Whether the phrase may be part of a word in its neighbour at that side.
  bool may_be_a_syllable(int phrase, int side) const {
    return is_short(phrase) && has_close_neighbour(phrase, side);
  }

  /// Whether a sound follows the phrase before it closely, and more closely than the next one follows it. A
  /// slow reader holds a final stop for so long.
  bool is_nearer_to_last(int phrase) const {
    return phrase < std::ssize(phrases_) && phrases_[phrase].recording == phrases_[phrase - 1].recording &&
           phrases_[phrase].before.seconds() <
               std::min(kLongestClosureSeconds, phrases_[phrase].after.seconds());
  }

  /// The phrase, or the wordless sound beside it that may be its last "t" or "s".
  int outermost(int phrase, int side) const {
    const int next = phrase + side;
    const bool belongs = (has_close_neighbour(phrase, side) || (side > 0 && is_nearer_to_last(next))) &&
                         !matches_[next].has_words() && is_short(next);
    return belongs ? next : phrase;
  }

  /// Whether a clip may end at this side of a phrase. Inside a sentence the words beyond the pause must be
  /// known too, unless both a mark and a good fit bear the cut out.
  bool may_cut(int phrase, int side) const {
    const Match& match = matches_[phrase];
    const int word = word_at(phrase, side);
    if (word > 0 && script_[word - 1].written.ends_with('-')) return false;
    const int outer = outermost(phrase, side);
    const bool is_close = has_close_neighbour(outer, side);
    if (is_close && (is_short(outer) || is_short(outer + side))) return false;
    const Break mark = break_before(script_, word);
    const float certainty = side < 0 ? match.start_certainty_frames : match.end_certainty_frames;
    if (certainty < kMinCertaintyFrames[static_cast<int>(mark)]) return false;
    if (mark == Break::kNone && is_beside_a_mark(word)) return false;
    if (follows(side < 0 ? phrase - 1 : phrase)) return mark != Break::kNone || !is_close;
    return mark == Break::kSentence || (mark == Break::kClause && !is_close && match.is_sure());
  }

  std::optional<ChosenClip> clip_of(int first, int end) const {
    if (!matches_[first].has_words()) return std::nullopt;
    const audio::Pause& before = pause_at(outermost(first, -1), -1);
    const audio::Pause& after = pause_at(outermost(end - 1, 1), 1);
    ChosenClip clip{first,
                    end,
                    matches_[first].first_word,
                    matches_[end - 1].end_word,
                    before.start_of_clip_after(),
                    after.end_of_clip_before()};
    if (!may_cut(first, -1) || !may_cut(end - 1, 1)) return std::nullopt;
    // A lone word takes more of the silence around it.
    if (const double lack = kShortestClipSeconds + 0.01 - (clip.end_seconds - clip.start_seconds); lack > 0) {
      clip.start_seconds = std::max(clip.start_seconds - lack / 2, (before.start + before.end) / 2);
      clip.end_seconds = std::min(clip.end_seconds + lack / 2, (after.start + after.end) / 2);
    }
    float frames = 0;
    for (int phrase = first; phrase < end; ++phrase) {
      const float weight = matches_[phrase].has_words() ? static_cast<float>(phrases_[phrase].frames()) : 0;
      clip.score += weight * matches_[phrase].score;
      frames += weight;
      if (weight > 0) clip.misfit_frames = std::max(clip.misfit_frames, matches_[phrase].misfit_frames);
    }
    clip.score /= frames;
    const double seconds = clip.end_seconds - clip.start_seconds;
    const bool is_good =
        seconds >= kShortestClipSeconds && seconds <= kLongestClipSeconds && clip.score >= kMinClipScore;
    return is_good ? std::optional(clip) : std::nullopt;
  }

  std::span<const Phrase> phrases_;
  std::span<const Match> matches_;
  const Script& script_;
};

}  // namespace

std::vector<ChosenClip> choose_clips(std::span<const Phrase> phrases, std::span<const Match> matches,
                                     const Script& script) {
  std::vector<ChosenClip> clips;
  std::vector<bool> is_taken(script.size());
  for (const ChosenClip& clip : ClipChooser(phrases, matches, script).choose()) {  // The last comes first.
    const auto first = is_taken.begin() + clip.first_word;
    const auto end = is_taken.begin() + clip.end_word;
    if (std::find(first, end, true) != end) continue;
    std::fill(first, end, true);
    clips.push_back(clip);
  }
  std::ranges::reverse(clips);
  return clips;
}

}  // namespace tacodca::corpus
