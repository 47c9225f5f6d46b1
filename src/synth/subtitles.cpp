#include "synth/subtitles.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "text/unicode.h"

namespace tacodca::synth {
namespace {

/// How bad a place the gap between two words is to end a line or a cue: from 0, at a strong mark, to 3.
double gap_cost(std::u32string before, std::u32string after) {
  constexpr std::u32string_view kOpenClauses =
      U"after and as because before but if or so that when where which while who";
  constexpr std::u32string_view kLeanOnTheNext =
      U"a an and at by dr. for from her his in its mr. mrs. ms. my of on or our st. the their to with your";
  while (!before.empty() && text::is_any_of(before.back(), U" \"'”’»")) before.pop_back();
  while (after.ends_with(' ')) after.pop_back();
  if (before.empty()) return 2;
  if (text::is_among(text::lowercase(before), kLeanOnTheNext)) return 3;
  if (text::is_any_of(before.back(), U";:!?—–…；：。！？") || before.ends_with(U" -")) return 0;
  if (text::is_any_of(before.back(), U",)，、،") || after.starts_with('(')) return 0.2;
  return text::is_among(text::lowercase(after), kOpenClauses) ? 1 : 2;
}

/// The words of a sentence, measured. A range [first, end) of them is a line or a cue.
class CueLayout {
 public:
  explicit CueLayout(std::span<const TimedWord> words) : words_(words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::u32string word = text::to_utf32(words[i].text);
      int columns = 0;
      for (const char32_t c : word) columns += text::is_mark(c) ? 0 : c >= 0x2E80 && c < 0xD7A4 ? 2 : 1;
      columns_before_.push_back(columns_before_.back() + std::max(columns, 1));
      gap_costs_.push_back(i + 1 < words.size() ? gap_cost(word, text::to_utf32(words[i + 1].text)) : 0);
    }
  }

  struct Fit {
    std::size_t second_line;  ///< Its first word; `end` if there is one line.
    double cost;
  };

  /// The best way to set these words as one cue, if there is one.
  std::optional<Fit> fit(std::size_t first, std::size_t end) const {
    if (end - first > 1 && words_[end - 1].end - words_[first].start > kMaxCueSeconds) return std::nullopt;
    // A short cue is gone before it is read.
    const double emptiness = std::max(0.0, 1 - columns(first, end) / (2.0 * kMaxCueColumns));
    const double cost = 1 + 2 * std::pow(emptiness, 4) + 2 * gap_costs_[end - 1];
    if (end - first == 1 || columns(first, end) <= kMaxCueColumns) return Fit{end, cost};
    std::optional<Fit> best;
    for (std::size_t second = first + 1; second < end; ++second) {
      const auto [shorter, longer] = std::minmax({columns(first, second), columns(second, end)});
      const double with_lines =
          cost + 0.4 * gap_costs_[second - 1] + (longer - shorter) / double{kMaxCueColumns};
      if (longer <= kMaxCueColumns && (!best || with_lines < best->cost)) best = Fit{second, with_lines};
    }
    return best;
  }

  int columns(std::size_t first, std::size_t end) const {
    return columns_before_[end] - columns_before_[first] - (words_[end - 1].text.ends_with(' ') ? 1 : 0);
  }

  std::string line(std::size_t first, std::size_t end) const {
    std::string joined;
    for (const TimedWord& word : words_.subspan(first, end - first)) joined += word.text;
    return std::string(text::trim(joined));
  }

 private:
  std::span<const TimedWord> words_;
  std::vector<int> columns_before_{0};
  std::vector<double> gap_costs_;  // After each word.
};

std::string cue_time(double seconds, char decimal_sign) {
  const std::int64_t ms = std::llround(seconds * 1000);
  return fmt::format("{:02}:{:02}:{:02}{}{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60,
                     decimal_sign, ms % 1000);
}

/// SRT has no escapes. An invisible joiner keeps players from taking the text for a tag or a time.
std::string srt_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (c == '>' && safe.ends_with("--")) safe += "\u2060";
    safe += c;
    if (c == '<' || c == '{' || c == '&' || c == '\\') safe += "\u2060";
  }
  return safe;
}

std::string webvtt_text(std::string_view text) {
  std::string safe;
  for (const char& c : text)
    safe += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string_view(&c, 1);
  return safe;
}

}  // namespace

std::vector<Cue> cue_for_each(std::span<const TimedWord> words) {
  std::vector<Cue> cues;
  for (const TimedWord& word : words) {
    cues.push_back({word.text, word.start, word.end});
    std::ranges::replace(cues.back().text, '\n', ' ');
  }
  return cues;
}

std::vector<Cue> readable_cues(std::span<const TimedWord> words, double end) {
  struct Path {  // The cheapest cues for the words before some word: the last of them, and the cost of all.
    std::size_t first = 0;
    CueLayout::Fit fit{0, std::numeric_limits<double>::infinity()};
  };
  const CueLayout layout(words);
  std::vector<Path> best(words.size() + 1);
  best[0].fit.cost = 0;
  for (std::size_t first = 0; first < words.size(); ++first) {
    for (std::size_t stop = first + 1; stop <= words.size(); ++stop) {
      const std::optional<CueLayout::Fit> fit = layout.fit(first, stop);
      if (!fit) break;
      const double cost = best[first].fit.cost + fit->cost;
      if (cost < best[stop].fit.cost) best[stop] = {first, {fit->second_line, cost}};
    }
  }
  std::vector<Cue> cues;
  for (std::size_t stop = words.size(); stop > 0; stop = best[stop].first) {
    const auto [first, fit] = best[stop];
    std::string lines = layout.line(first, fit.second_line);
    if (fit.second_line < stop) lines += '\n' + layout.line(fit.second_line, stop);
    const double start = words[first].start;
    cues.push_back(
        {std::move(lines), start, std::min(end, std::max(start + kMaxCueSeconds, words[stop - 1].end))});
    end = start;
  }
  std::ranges::reverse(cues);
  return cues;
}

SubtitleFormat subtitle_format_of(const std::filesystem::path& file) {
  return text::lowercase(file.extension().string()) == ".vtt" ? SubtitleFormat::kWebVtt
                                                              : SubtitleFormat::kSrt;
}

std::string SubtitleWriter::add(std::span<const Cue> cues) {
  const bool is_srt = format_ == SubtitleFormat::kSrt;
  const char decimal_sign = is_srt ? ',' : '.';
  std::string bytes = std::exchange(has_begun_, true) || is_srt ? "" : "WEBVTT\n\n";
  for (const Cue& cue : cues) {
    if (is_srt) bytes += fmt::format("{}\n", ++count_);
    bytes +=
        fmt::format("{} --> {}\n{}\n\n", cue_time(cue.start, decimal_sign), cue_time(cue.end, decimal_sign),
                    is_srt ? srt_text(cue.text) : webvtt_text(cue.text));
  }
  return bytes;
}

}  // namespace tacodca::synth
