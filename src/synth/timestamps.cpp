#include "synth/timestamps.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "text/words.h"

namespace tacodca::synth {
namespace {

std::string srt_time(double seconds) {
  const std::int64_t ms = std::llround(seconds * 1000);
  return fmt::format("{:02}:{:02}:{:02},{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60, ms % 1000);
}

/// SRT has no escapes. An invisible joiner keeps players from taking the text for a tag or a time.
std::string srt_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (c == '>' && safe.ends_with("--")) safe += "\u2060";
    safe += c == '\n' ? ' ' : c;
    if (c == '<' || c == '{' || c == '&' || c == '\\') safe += "\u2060";
  }
  return safe;
}

}  // namespace

std::vector<TimedWord> time_words(const text::Frontend& frontend, const Spoken& spoken) {
  std::vector<TimedWord> words;
  double frames_before = 0;
  for (const SpokenPiece& piece : spoken.pieces) {
    const int decoded_frames = piece.alignment.steps() * spoken.r;
    const std::vector<double> ends = attention::token_end_frames(piece.alignment, spoken.r, decoded_frames);
    const auto start_of = [&](int token) {
      const double frame =
          frames_before + (token == 0 ? 0 : ends[token - 1]) * piece.mel.frames / decoded_frames;
      return std::round(1000 * frame / spoken.settings.frames_per_second()) / 1000;
    };
    for (text::Word& word : text::find_words(frontend, piece.text))
      words.push_back(
          {std::move(word.text), start_of(word.first_token), start_of(word.end_token), piece.text.line});
    frames_before += piece.mel.frames + piece.pause_frames;
  }
  return words;
}

std::string to_json(const std::vector<TimedWord>& words) {
  using Json = nlohmann::ordered_json;
  Json json{{"version", kTimestampsVersion}, {"words", Json::array()}};
  for (const auto& [text, start, end, line] : words)
    json["words"].push_back({{"word", text}, {"start", start}, {"end", end}, {"line", line}});
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_srt(const std::vector<TimedWord>& words) {
  std::string cues;
  int number = 0;
  for (const TimedWord& word : words)
    cues += fmt::format("{}\n{} --> {}\n{}\n\n", ++number, srt_time(word.start), srt_time(word.end),
                        srt_text(word.text));
  return cues;
}

}  // namespace tacodca::synth
