#include "corpus/segment/clips.h"

#include <algorithm>
#include <optional>

namespace tacodca::corpus {
namespace {

/// A phrase is doubted if a second of it, or all of a shorter one, fits worse than this.
constexpr float kLeastWorstScore = -0.25F;
constexpr float kLeastClipScore = 0.5F;
constexpr double kLongestInnerPauseSeconds = 1.5;
/// A short sound with no words this near to a phrase may be its last "t" or "s".
constexpr double kReleaseSeconds = 0.2;
constexpr double kLongestReleaseSeconds = 0.35;
/// Only a pause this long is sure to lie between two words that no mark parts.
constexpr double kUnmarkedPauseSeconds = 0.2;

bool has_words(const Match& match) { return match.is_found && match.end_word > match.first_word; }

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
      for (int first = end - 1; first >= 0 && has_words(matches_[end - 1]); --first) {
        if (is_doubted(first) || (first < end - 1 && !goes_on(first)) || speech > kLongestClipSeconds) break;
        speech += has_words(matches_[first]) ? phrases_[first].seconds() : 0;
        const std::optional<ChosenClip> clip = clip_of(first, end);
        if (!clip) continue;
        const double total = worth[first] + speech - cut_cost(clip->first_word) - cut_cost(clip->end_word);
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
  double cut_cost(int word) const {
    const Break mark = break_before(script_, word);
    return mark == Break::kSentence ? -0.01 : mark == Break::kClause ? 0.1 : 0.6;
  }

  bool is_doubted(int phrase) const {
    const Match& match = matches_[phrase];
    return !match.is_found || (has_words(match) && match.worst_score < kLeastWorstScore);
  }

  /// Whether the next phrase has the next words.
  bool follows(int phrase) const {
    return phrase >= 0 && phrase + 1 < std::ssize(phrases_) && !is_doubted(phrase) && !is_doubted(phrase + 1) &&
           matches_[phrase].end_word == matches_[phrase + 1].first_word &&
           phrases_[phrase].recording == phrases_[phrase + 1].recording;
  }
  bool goes_on(int phrase) const { return follows(phrase) && phrases_[phrase].after.seconds() <= kLongestInnerPauseSeconds; }

  /// Inside a sentence, the words on both sides of the pause must be known.
  bool may_cut(int word, int phrase_before, const audio::Pause& pause) const {
    const Break mark = break_before(script_, word);
    return mark == Break::kSentence || (follows(phrase_before) && (mark == Break::kClause || pause.seconds() >= kUnmarkedPauseSeconds));
  }

  /// The pause at one side of a phrase, beyond a wordless sound that may be part of it.
  const audio::Pause& outer_pause(int phrase, int side) const {
    const auto pause_of = [&](int index) -> const audio::Pause& { return side < 0 ? phrases_[index].before : phrases_[index].after; };
    const int next = phrase + side;
    const bool belongs = next >= 0 && next < std::ssize(phrases_) && phrases_[next].recording == phrases_[phrase].recording &&
                         !has_words(matches_[next]) && phrases_[next].seconds() < kLongestReleaseSeconds &&
                         pause_of(phrase).seconds() < std::min(kReleaseSeconds, pause_of(next).seconds());
    return pause_of(belongs ? next : phrase);
  }

  std::optional<ChosenClip> clip_of(int first, int end) const {
    if (!has_words(matches_[first])) return std::nullopt;
    const audio::Pause& before = outer_pause(first, -1);
    const audio::Pause& after = outer_pause(end - 1, 1);
    ChosenClip clip{first, end, matches_[first].first_word, matches_[end - 1].end_word, before.start_of_clip_after(),
                    after.end_of_clip_before()};
    if (!may_cut(clip.first_word, first - 1, before) || !may_cut(clip.end_word, end - 1, after)) return std::nullopt;
    // A lone word takes more of the silence around it.
    if (const double lack = kShortestClipSeconds + 0.01 - (clip.end_seconds - clip.start_seconds); lack > 0) {
      clip.start_seconds = std::max(clip.start_seconds - lack / 2, (before.start + before.end) / 2);
      clip.end_seconds = std::min(clip.end_seconds + lack / 2, (after.start + after.end) / 2);
    }
    float frames = 0;
    for (int phrase = first; phrase < end; ++phrase) {
      const float weight = has_words(matches_[phrase]) ? static_cast<float>(phrases_[phrase].frames()) : 0;
      clip.score += weight * matches_[phrase].score;
      frames += weight;
    }
    clip.score /= frames;
    const double seconds = clip.end_seconds - clip.start_seconds;
    const bool is_good = seconds >= kShortestClipSeconds && seconds <= kLongestClipSeconds && clip.score >= kLeastClipScore;
    return is_good ? std::optional(clip) : std::nullopt;
  }

  std::span<const Phrase> phrases_;
  std::span<const Match> matches_;
  const Script& script_;
};

}  // namespace

std::vector<ChosenClip> choose_clips(std::span<const Phrase> phrases, std::span<const Match> matches, const Script& script) {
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
