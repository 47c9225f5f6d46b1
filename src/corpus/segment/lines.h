#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::corpus {

struct UnusedText {
  long line = 0;
  std::string text;
};

/// Empties each line that nobody would read aloud, such as a rule of "=", a checksum or a URL, and returns
/// those lines. The others keep their numbers.
std::vector<UnusedText> remove_unspeakable_lines(std::string& text);

/// Whether the text is a list of phrases, one on each line, and not prose that was wrapped to a width.
bool has_a_phrase_on_each_line(std::string_view text, std::string_view language);

}  // namespace tacodca::corpus
