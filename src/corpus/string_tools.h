#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/unicode.h"

namespace tacodca::corpus {

using text::trim;

/// The text in lower case and in Unicode's composed form, so that names typed on one system match files saved
/// on another.
std::string folded(std::string_view text);

/// "Audio File" and "audio-file" both become "audiofile".
std::string key_name(std::string_view text);

/// Removes the first word from `text`, with the white space around it, and returns it.
std::string_view take_word(std::string_view& text);

/// A finite decimal number that fills the whole text.
std::optional<double> parse_number(std::string_view text);

struct Line {
  long number = 0;
  std::string_view text;
};

/// The lines that are not blank, trimmed.
std::vector<Line> filled_lines(std::string_view text);

std::size_t count_code_points(std::string_view text);

/// The text for a message: in double quotes, on one line, and cut short if it is long.
std::string excerpt(std::string_view text, std::size_t max_code_points = 80);

/// "1 clip", "2 clips".
std::string counted(std::size_t count, std::string_view noun);

/// "12.5 s", "23.1 minutes", "23.92 hours".
std::string spoken_duration(double seconds);

}  // namespace tacodca::corpus
