#include "corpus/running_text.h"

#include <algorithm>

#include "corpus/string_tools.h"
#include "corpus/timed/timed_text.h"
#include "io/error.h"
#include "text/documents/html.h"

namespace tacodca::corpus {
namespace {

bool begins_as_page(std::string_view text) {
  const std::string start = folded(trim(text).substr(0, 512));
  return start.starts_with('<') &&
         (start.find("<!doctype html") != std::string::npos || start.find("<html") != std::string::npos);
}

bool begins_as_subtitles(std::string_view text) {
  std::vector<Line> lines = filled_lines(text.substr(0, 512));
  lines.resize(2);
  const std::string_view timing = lines[std::ranges::all_of(lines[0].text, text::is_digit) ? 1 : 0].text;
  return lines[0].text.starts_with("WEBVTT") ||
         (timing.find("-->") != std::string_view::npos && text::is_digit(timing[0]) &&
          timing.find(':') < timing.find("-->"));
}

}  // namespace

bool begins_as_page_or_subtitles(std::string_view text) {
  return begins_as_page(text) || begins_as_subtitles(text);
}

std::optional<std::string> running_text(std::string_view text, const std::filesystem::path& file) {
  const std::string extension = folded(file.extension().string());
  std::optional<std::string> words;
  if (extension == ".html" || extension == ".htm" || extension == ".xhtml" || begins_as_page(text)) {
    words.emplace();
    for (const std::string& paragraph : text::visible_paragraphs(text)) {
      if (!trim(paragraph).empty()) (*words += trim(paragraph)) += "\n\n";
    }
  } else if (extension == ".srt" || extension == ".vtt" || begins_as_subtitles(text)) {
    words = subtitle_words(text, file);
    if (!words) throw io::InputError(file, "has no cue with times such as 00:00:01,000 --> 00:00:02,500");
  }
  // Braces become spaces, since the words are read as plain text, where braces hold phones.
  if (words) std::ranges::replace_if(*words, [](char c) { return c == '{' || c == '}'; }, ' ');
  return words;
}

}  // namespace tacodca::corpus
