#include "synth/timestamps.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

namespace tacodca::synth {
namespace {

std::string timestamps_opening() {
  return fmt::format("{{\n \"version\": {},\n \"words\": [", kTimestampsVersion);
}

/// The JSON as it would stand on a new line, so many levels deep in the file.
std::string indented_json(const nlohmann::ordered_json& json, int depth) {
  std::string text;
  for (const char c : '\n' + json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace)) {
    text += c;
    if (c == '\n') text.append(depth, ' ');
  }
  return text;
}

}  // namespace

std::string TimestampWriter::add(std::span<const TimedWord> words, std::span<const TimedMark> marks) {
  for (const auto& [name, time] : marks) {
    marks_ += marks_.empty() ? ",\n \"marks\": [" : ",";
    marks_ += indented_json({{"name", name}, {"time", time}}, 2);
  }
  std::string bytes;
  for (const auto& [text, start, end, line] : words) {
    bytes += std::exchange(has_words_, true) ? "," : timestamps_opening();
    bytes += indented_json({{"word", text}, {"start", start}, {"end", end}, {"line", line}}, 2);
  }
  return bytes;
}

std::string TimestampWriter::finish() const {
  return (has_words_ ? "\n ]" : timestamps_opening() + "]") + marks_ + (marks_.empty() ? "" : "\n ]") +
         "\n}\n";
}

}  // namespace tacodca::synth
