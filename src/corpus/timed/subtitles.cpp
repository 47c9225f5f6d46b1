#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "corpus/string_tools.h"
#include "corpus/timed/captions.h"
#include "corpus/timed/timed_text.h"
#include "corpus/times.h"
#include "io/error.h"
#include "text/sentences.h"

namespace tacodca::corpus {
namespace {

/// How far a subtitle's times may be from its speech.
constexpr double kCueSlackSeconds = 0.7;
constexpr std::size_t kMaxSubtitleBytes = std::size_t{8} << 20;
constexpr std::ptrdiff_t kMaxSubtitleLines = 1'000'000;
constexpr std::size_t kMaxCues = 100'000;
constexpr std::size_t kMaxCueLines = 50;
constexpr std::size_t kMaxCueBytes = 16'384;

using CueLines = std::vector<std::string>;

struct Timing {
  long line = 0;
  std::optional<double> start;
  std::optional<double> end;

  bool is_valid() const { return start && end && *end > *start; }
};

/// "00:00:01,000 --> 00:00:02,500", perhaps with settings after it. Word processors turn the arrow's hyphens
/// into a dash.
std::optional<Timing> read_timing(const Line& line) {
  for (const std::string_view arrow : {"-->", "->", "–>", "—>", "→"}) {
    const std::size_t at = line.text.substr(0, 40).find(arrow);
    if (at == std::string_view::npos || !text::is_digit(line.text[0]) || line.text.find(':') > at) continue;
    std::string_view rest = line.text.substr(at + arrow.size());
    return Timing{line.number, parse_time(line.text.substr(0, at)), parse_time(take_word(rest))};
  }
  return std::nullopt;
}

bool is_cue_number(std::string_view line) { return std::ranges::all_of(line, text::is_digit); }

/// The text among the lines from one timing to the next, which end with that one's number or name.
std::span<const Line> cue_body(std::span<const Line> lines, long timing_line, long next_timing_line,
                               bool is_numbered) {
  std::size_t count = 0;
  for (const Line& line : lines) {
    const bool follows_a_gap = line.number > (&line == lines.data() ? timing_line : (&line - 1)->number) + 1;
    std::string_view rest = line.text;
    const std::string_view first_word = take_word(rest);
    if (follows_a_gap && (first_word == "NOTE" || line.text == "STYLE" || line.text == "REGION")) break;
    if (&line == &lines.back() && next_timing_line > 0 &&
        ((follows_a_gap && line.number + 1 == next_timing_line) ||
         (is_numbered && is_cue_number(line.text)))) {
      break;
    }
    ++count;
  }
  return lines.first(count);
}

/// How many of the cue's first lines are the last ones of the cue before.
std::ptrdiff_t repeated_lines(const CueLines& before, const CueLines& cue) {
  std::ptrdiff_t count = std::min(std::ssize(before), std::ssize(cue));
  while (count > 0 && !std::equal(before.end() - count, before.end(), cue.begin())) --count;
  return count;
}

/// Video sites scroll their captions, so that each line is shown again above the next.
void remove_scrolled_lines(std::vector<Timing>& timings, std::vector<CueLines>& cues) {
  std::vector<std::ptrdiff_t> repeats(cues.size());
  std::size_t scrolled = 0;
  for (std::size_t index = 1; index < cues.size(); ++index) {
    repeats[index] = repeated_lines(cues[index - 1], cues[index]);
    scrolled += repeats[index] > 0 && cues[index] != cues[index - 1];
  }
  if (scrolled * 4 < cues.size()) return;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < cues.size(); ++index) {
    CueLines fresh(cues[index].begin() + repeats[index], cues[index].end());
    if (fresh.empty()) continue;
    cues[kept] = std::move(fresh);
    timings[kept++] = timings[index];
  }
  cues.resize(kept);
  timings.resize(kept);
}

/// A row for each sentence in the cue, timed by its share of the letters.
void add_cue(const Row& cue, Manifest& manifest) {
  const std::vector<text::Piece> pieces = text::split_sentences(cue.text, kMaxTranscriptBytes);
  if (pieces.size() < 2) {
    manifest.rows.push_back(cue);
    return;
  }
  std::size_t total = 0;
  for (const text::Piece& piece : pieces) total += piece.text.size();
  const double seconds_per_byte = (cue.end_seconds - cue.start_seconds) / static_cast<double>(total);
  Row row = cue;
  for (const text::Piece& piece : pieces) {
    row.text = piece.text;
    row.end_seconds = row.start_seconds + seconds_per_byte * static_cast<double>(piece.text.size());
    manifest.rows.push_back(row);
    row.start_seconds = row.end_seconds;
    row.cue->new_speaker = false;
  }
}

struct Subtitles {
  std::vector<Timing> timings;
  std::vector<Caption> captions;
};

/// Every limit is checked before any cue is read.
std::optional<Subtitles> read_subtitles(std::string_view text, const std::filesystem::path& file) {
  constexpr std::size_t kMaxHeaderLines = 200;
  const bool is_too_large =
      text.size() > kMaxSubtitleBytes || std::ranges::count(text, '\n') > kMaxSubtitleLines;
  // Its start tells whether a large text is subtitles at all.
  const std::vector<Line> lines = filled_lines(is_too_large ? text.substr(0, kMaxCueBytes) : text);
  std::vector<Timing> timings;
  std::vector<std::size_t> places;
  for (std::size_t index = 0; index < lines.size() && (index < kMaxHeaderLines || !places.empty()); ++index) {
    const std::optional<Timing> timing = read_timing(lines[index]);
    if (!timing) continue;
    timings.push_back(*timing);
    places.push_back(index);
  }
  if (std::ranges::none_of(timings, [](const Timing& timing) { return timing.start.has_value(); }))
    return std::nullopt;
  if (is_too_large || timings.size() > kMaxCues) {
    throw io::InputError(
        file, fmt::format("passes the limit of {} MiB, {} lines and {} cues for subtitles; split it",
                          kMaxSubtitleBytes >> 20, kMaxSubtitleLines, kMaxCues));
  }

  const bool is_numbered = places[0] > 0 && is_cue_number(lines[places[0] - 1].text);
  places.push_back(lines.size());
  std::vector<std::span<const Line>> bodies;
  for (std::size_t index = 0; index < timings.size(); ++index) {
    const auto body =
        cue_body(std::span(lines).subspan(places[index] + 1, places[index + 1] - places[index] - 1),
                 timings[index].line, index + 1 < timings.size() ? timings[index + 1].line : 0, is_numbered);
    if (body.size() > kMaxCueLines ||
        (!body.empty() && std::cmp_greater(body.back().text.end() - body[0].text.begin(), kMaxCueBytes))) {
      throw io::InputError(file, timings[index].line,
                           fmt::format("the cue passes the limit of {} lines and {} bytes; split it",
                                       kMaxCueLines, kMaxCueBytes));
    }
    bodies.push_back(body);
  }
  std::vector<CueLines> cues(bodies.size());
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    for (const Line& line : bodies[index]) {
      if (std::string plain = without_markup(line.text); !plain.empty())
        cues[index].push_back(std::move(plain));
    }
  }
  remove_scrolled_lines(timings, cues);
  return Subtitles{std::move(timings), read_captions(cues)};
}

}  // namespace

std::optional<std::string> subtitle_words(std::string_view text, const std::filesystem::path& file) {
  const std::optional<Subtitles> subtitles = read_subtitles(text, file);
  if (!subtitles) return std::nullopt;
  std::string words;
  for (const Caption& caption : subtitles->captions) {
    // Inside a line, the marks of another speaker are still there.
    std::string said = caption.text;
    for (std::size_t at = 0; (at = std::min(said.find(">>", at), said.find("<v ", at))) != std::string::npos;)
      said.erase(at, std::min(said.find('>', at + 1), said.size()) + 1 - at);
    (words += said) += '\n';
  }
  return words;
}

std::optional<Manifest> parse_subtitles(std::string_view text, const std::filesystem::path& file) {
  const std::optional<Subtitles> subtitles = read_subtitles(text, file);
  if (!subtitles) return std::nullopt;
  const std::vector<Timing>& timings = subtitles->timings;
  const std::vector<Caption>& captions = subtitles->captions;

  // A typed name is taken to hold until the next, which is a guess.
  Manifest manifest{.layout = trim(text).starts_with("WEBVTT") ? "WebVTT" : "SRT",
                    .details = "cues joined into sentences and cut in pauses",
                    .speakers_are_guessed = text.find("<v") == std::string_view::npos};
  const auto named =
      std::ranges::find_if(captions, [](const Caption& caption) { return !caption.speaker.empty(); });
  double last_start = 0;
  for (std::size_t index = 0; index < timings.size(); ++index) {
    const Timing& timing = timings[index];
    const Caption& caption = captions[index];
    Row row{.file = file, .line = timing.line, .speaker = caption.speaker, .start_seconds = last_start};
    if (row.speaker.empty() && named != captions.end()) row.speaker = "unnamed";
    row.cue = Cue{.slack_seconds = kCueSlackSeconds, .new_speaker = caption.new_speaker};
    if (!timing.is_valid()) {
      manifest.reject(row, "bad_segment",
                      "expected a start and a later end, as in 00:00:01,000 --> 00:00:02,500");
    } else {
      row.start_seconds = *timing.start;
      row.end_seconds = *timing.end;
      // A cue may stay on the screen under the next.
      if (index + 1 < timings.size() && timings[index + 1].start > timing.start)
        row.end_seconds = std::min(row.end_seconds, *timings[index + 1].start);
      if (caption.several_speakers) {
        manifest.reject(row, "overlap", "the cue holds the words of two speakers; give each a cue");
      } else {
        row.text = caption.text;
      }
    }
    add_cue(row, manifest);
    last_start = manifest.rows.back().start_seconds;
  }
  return manifest;
}

}  // namespace tacodca::corpus
