#include "synth/timestamps.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "synth/subtitles.h"
#include "text/words.h"

namespace tacodca::synth {
namespace {

std::string timestamps_opening() {
  return fmt::format("{{\n \"version\": {},\n \"words\": [", kTimestampsVersion);
}

/// As it would stand, on a new line, so many levels deep.
std::string indented_json(const nlohmann::ordered_json& json, int depth) {
  std::string text;
  for (const char c : '\n' + json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace)) {
    text += c;
    if (c == '\n') text.append(depth, ' ');
  }
  return text;
}

}  // namespace

std::vector<double> token_start_frames(const SpokenPiece& piece, int r) {
  const int decoded_frames = piece.alignment.steps() * r;
  std::vector<double> starts{0};
  for (const double end : attention::token_end_frames(piece.alignment, r, decoded_frames))
    starts.push_back(end * piece.mel.frames / decoded_frames);
  return starts;
}

double seconds_at(double frame, const audio::MelSettings& settings) {
  return std::round(1000 * frame / settings.frames_per_second()) / 1000;
}

std::vector<TimedWord> time_words(const text::Frontend& frontend, const Spoken& spoken) {
  std::vector<TimedWord> words;
  double frames_before = 0;
  for (const SpokenPiece& piece : spoken.pieces) {
    const std::vector<double> starts = token_start_frames(piece, spoken.r);
    const auto start_of = [&](int token) {
      return seconds_at(frames_before + starts[token], spoken.settings);
    };
    for (text::Word& word : text::find_words(frontend, piece.text))
      words.push_back(
          {std::move(word.text), start_of(word.first_token), start_of(word.end_token), piece.text.line});
    frames_before += piece.mel.frames + piece.pause_frames;
  }
  return words;
}

std::string TimestampWriter::add(std::span<const TimedWord> words) {
  std::string bytes;
  for (const auto& [text, start, end, line] : words) {
    bytes += std::exchange(has_words_, true) ? "," : timestamps_opening();
    bytes += indented_json({{"word", text}, {"start", start}, {"end", end}, {"line", line}}, 2);
  }
  return bytes;
}

std::string TimestampWriter::finish(std::span<const TimedMark> marks) {
  std::string bytes = has_words_ ? "\n ]" : timestamps_opening() + "]";
  for (const TimedMark& mark : marks) {
    bytes += &mark == marks.data() ? ",\n \"marks\": [" : ",";
    bytes += indented_json({{"name", mark.name}, {"time", mark.time}}, 2);
  }
  return bytes + (marks.empty() ? "" : "\n ]") + "\n}\n";
}

std::string to_json(const std::vector<TimedWord>& words) {
  TimestampWriter writer;
  const std::string listed = writer.add(words);
  return listed + writer.finish();
}

std::string to_srt(const std::vector<TimedWord>& words) {
  return SubtitleWriter(SubtitleFormat::kSrt).add(cue_for_each(words));
}

}  // namespace tacodca::synth
