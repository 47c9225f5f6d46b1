#include "corpus/string_tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tacodca::corpus {
namespace {

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool starts_code_point(char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; }

}  // namespace

std::string folded(std::string_view text) {
  if (!std::ranges::all_of(text, is_ascii)) return text::fold_case(text);
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string key_name(std::string_view text) {
  std::string name = folded(trim(text));
  for (std::size_t at = 0; (at = name.find("\u00A0", at)) != std::string::npos;) name.replace(at, 2, "  ");
  std::erase_if(name, [](char c) { return is_ascii(c) && (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return name;
}

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  std::size_t size = 0;
  while (size < text.size() && text::leading_space_bytes(text.substr(size)) == 0) ++size;
  const std::string_view word = text.substr(0, size);
  text = trim(text.substr(word.size()));
  return word;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::vector<Line> filled_lines(std::string_view text) {
  std::vector<Line> lines;
  for (long number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = trim(text.substr(0, end));
    if (!line.empty()) lines.push_back({number, line});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::size_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, starts_code_point);
}

std::string excerpt(std::string_view text, std::size_t max_code_points) {
  if (text == "\"") return "'\"'";
  std::string result = "\"";
  std::size_t code_points = 0;
  for (const char c : text) {
    if (starts_code_point(c) && ++code_points > max_code_points) return result + "...\"";
    result += static_cast<unsigned char>(c) < 0x20 || c == 0x7F ? ' ' : c;
  }
  return result + '"';
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string spoken_duration(double seconds) {
  if (seconds < 120) return fmt::format("{:.1f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.1f} minutes", seconds / 60);
  return fmt::format("{:.2f} hours", seconds / 3600);
}

}  // namespace tacodca::corpus
