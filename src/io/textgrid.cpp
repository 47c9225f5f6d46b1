#include "io/textgrid.h"

#include <fmt/format.h>

#include <cmath>

namespace tacodca::io {
namespace {

std::string praat_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string to_textgrid(const std::string& tier, std::span<const Interval> intervals) {
  std::string body;
  int count = 0;
  double start = 0;
  for (const Interval& interval : intervals) {
    const double end = std::round(interval.end_seconds * 1e4) / 1e4;
    if (end <= start) continue;
    body += fmt::format(
        "        intervals [{}]:\n            xmin = {}\n            xmax = {}\n            text = {}\n",
        ++count, start, end, praat_string(interval.label));
    start = end;
  }
  return fmt::format(
      "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = {0}\ntiers? "
      "<exists>\nsize = 1\n"
      "item []:\n    item [1]:\n        class = \"IntervalTier\"\n        name = {1}\n        xmin = 0\n"
      "        xmax = {0}\n        intervals: size = {2}\n{3}",
      start, praat_string(tier), count, body);
}

}  // namespace tacodca::io
