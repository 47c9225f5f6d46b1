#include "corpus/timed/join_cues.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "corpus/string_tools.h"
#include "text/sentences.h"

namespace tacodca::corpus {
namespace {

using Pauses = std::span<const audio::Pause>;

/// A pause counts for its length up to this, less its distance from the given times.
constexpr double kClearPauseSeconds = 0.6;
constexpr double kDistanceCost = 0.5;
/// Cues are never joined across this much without text, or this much silence.
constexpr double kLongestGapSeconds = 1.5;

/// The place between two cues. Its pauses differ if some sound lies between the cues.
struct Boundary {
  const audio::Pause* after_first = nullptr;
  const audio::Pause* before_second = nullptr;
  double score = 0;
  bool is_cut = false;

  bool has_pauses() const { return after_first != nullptr && before_second != nullptr; }
};

double distance_to(const audio::Pause& pause, double time) {
  return std::max({0.0, pause.start - time, time - pause.end});
}

/// The best pause that is near both times, and lies between `earliest` and `latest`.
Boundary pause_near(Pauses pauses, double first, double second, double slack, double earliest,
                    double latest) {
  Boundary best;
  auto pause = std::ranges::lower_bound(pauses, std::max(earliest, first - slack), {}, &audio::Pause::end);
  for (; pause != pauses.end() && pause->start <= std::min(latest, second + slack); ++pause) {
    const double before = distance_to(*pause, first);
    const double after = distance_to(*pause, second);
    const bool is_edge = pause == pauses.begin() || pause + 1 == pauses.end();
    const double length = is_edge ? kClearPauseSeconds : std::min(pause->seconds(), kClearPauseSeconds);
    const double score = length - kDistanceCost * (before + after) / 2;
    if (std::max(before, after) > slack || score <= 0 || score <= best.score) continue;
    best = {&*pause, &*pause, score};
  }
  return best;
}

bool ends_sentence(const std::string& text, const std::string& next) {
  const std::vector<text::Piece> pieces =
      text::split_sentences(text + ' ' + next, 2 * kMaxTranscriptBytes + 1);
  return pieces.size() > 1 && pieces[0].text.size() <= text.size();
}

class CueJoiner {
 public:
  /// cues: of one speaker, with nothing between them.
  CueJoiner(std::span<const Row> cues, Pauses pauses) : cues_(cues), pauses_(pauses) {
    for (std::size_t index = 0; index <= cues.size(); ++index) boundaries_.push_back(boundary_before(index));
    for (std::size_t begin = 0, end = 1; end <= cues.size(); ++end) {
      if (boundaries_[end].is_cut) cut_if_long(std::exchange(begin, end), end);
    }
  }

  void add_sentences(std::vector<Row>& rows, std::vector<Problem>& problems) const {
    for (std::size_t begin = 0, end = 1; end <= cues_.size(); ++end) {
      if (!boundaries_[end].is_cut) continue;
      Row row = cues_[begin];
      for (const Row& cue : cues_.subspan(begin + 1, end - begin - 1))
        (row.text += text::is_unspaced(text::at(text::to_utf32(cue.text), 0)) ? "" : " ") += cue.text;
      const audio::Pause* before = boundaries_[std::exchange(begin, end)].before_second;
      const audio::Pause* after = boundaries_[end].after_first;
      if (row.start_seconds >= pauses_.back().end) {
        problems.push_back(unusable(row, "bad_segment",
                                    fmt::format("the cue at {:g} s lies outside the recording's {:.2f} s",
                                                row.start_seconds, pauses_.back().end)));
      } else if (before == nullptr || after == nullptr || before >= after) {
        problems.push_back(unusable(
            row, "no_pause",
            fmt::format(
                "the recording has no pause near {:.2f} s, where {} {}; correct the times, or let `tacodca "
                "segment` find them",
                before == nullptr ? row.start_seconds : cues_[end - 1].end_seconds, excerpt(row.text, 40),
                before == nullptr ? "begins" : "ends")));
      } else {
        row.start_seconds = before->start_of_clip_after();
        row.end_seconds = after->end_of_clip_before();
        row.cue.reset();
        rows.push_back(std::move(row));
      }
    }
  }

 private:
  double middle_of(std::size_t index) const {
    return (cues_[index].start_seconds + cues_[index].end_seconds) / 2;
  }

  Boundary boundary_before(std::size_t index) const {
    const bool is_first = index == 0;
    const bool is_last = index == cues_.size();
    const double slack = cues_[0].cue->slack_seconds;
    const double end = is_first ? 0 : std::min(cues_[index - 1].end_seconds, pauses_.back().end);
    const double start = is_last ? 0 : cues_[index].start_seconds;
    // A cut stays out of the far half of either cue, so that a short one keeps its sound.
    const double earliest = is_first ? 0 : std::min(middle_of(index - 1), end);
    const double latest = is_last ? pauses_.back().end : middle_of(index);

    Boundary boundary =
        is_first || is_last ? Boundary{} : pause_near(pauses_, end, start, slack, earliest, latest);
    const bool is_apart = is_first || is_last || start - end > kLongestGapSeconds;
    if (!boundary.has_pauses() && is_apart) {
      if (!is_first)
        boundary.after_first = pause_near(pauses_, end, end, slack, earliest, latest).after_first;
      if (!is_last)
        boundary.before_second = pause_near(pauses_, start, start, slack, earliest, latest).before_second;
    }
    boundary.is_cut =
        is_apart || (boundary.has_pauses() && (boundary.after_first->seconds() > kLongestGapSeconds ||
                                               ends_sentence(cues_[index - 1].text, cues_[index].text)));
    // With no mark in the text, only a clear pause is sure to lie between the same two words.
    const bool has_mark = !is_first && text::is_punctuation(text::to_utf32(cues_[index - 1].text).back());
    if (boundary.has_pauses()) boundary.score += has_mark ? kClearPauseSeconds / 2 : -kClearPauseSeconds / 4;
    return boundary;
  }

  /// Cuts the cues [begin, end) at their best pauses, until each part is short enough or has none.
  void cut_if_long(std::size_t begin, std::size_t end) {
    while (cues_[end - 1].end_seconds - cues_[begin].start_seconds > kLongestSentenceSeconds) {
      std::size_t best = begin;
      for (std::size_t index = begin + 1; index < end; ++index) {
        const double length = cues_[index - 1].end_seconds - cues_[begin].start_seconds;
        if (length > kLongestSentenceSeconds && best > begin) break;
        const bool leaves_a_scrap = length < 1 || cues_[end - 1].end_seconds - cues_[index].start_seconds < 1;
        if (!leaves_a_scrap && boundaries_[index].score > (best > begin ? boundaries_[best].score : 0))
          best = index;
      }
      if (best == begin) return;
      boundaries_[best].is_cut = true;
      begin = best;
    }
  }

  std::span<const Row> cues_;
  Pauses pauses_;
  std::vector<Boundary> boundaries_;  ///< Before each cue, and after the last.
};

}  // namespace

void join_cues(std::vector<Row>& rows, std::span<const audio::Pause> pauses, std::vector<Problem>& problems) {
  const auto goes_on = [](const Row& row, const Row& next) {
    return next.cue && next.cue->number == row.cue->number + 1 && !next.cue->new_speaker &&
           next.speaker == row.speaker && next.file == row.file;
  };
  std::vector<Row> joined;
  for (std::size_t begin = 0, end = 1; begin < rows.size(); begin = end++) {
    if (!rows[begin].cue) {
      joined.push_back(std::move(rows[begin]));
      continue;
    }
    while (end < rows.size() && goes_on(rows[end - 1], rows[end])) ++end;
    CueJoiner(std::span(rows).subspan(begin, end - begin), pauses).add_sentences(joined, problems);
  }
  rows = std::move(joined);
}

}  // namespace tacodca::corpus
