#include "config/screen.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "io/error.h"
#include "text/symbols.h"
#include "text/unicode.h"

namespace tacodca::config {
namespace {

/// One past the string that opens at `begin`. One left open ends with its line, and toml++ reports it.
std::size_t end_of_string(std::u32string_view toml, std::size_t begin) {
  const char32_t quote = toml[begin];
  const std::u32string triple(3, quote);
  const bool multi_line = toml.substr(begin).starts_with(triple);
  for (std::size_t i = begin + (multi_line ? 3 : 1); i < toml.size(); ++i) {
    if (toml[i] == '\\' && quote == '"') {
      ++i;
    } else if (!multi_line && (toml[i] == quote || toml[i] == '\n')) {
      return i + 1;
    } else if (multi_line && toml.substr(i).starts_with(triple)) {
      // Up to two more quotes belong to the string.
      return std::min({toml.find_first_not_of(quote, i), i + 5, toml.size()});
    }
  }
  return toml.size();
}

/// toml++ assumes this of a section's header, and does not check it.
bool begins_a_name(std::u32string_view toml, std::size_t bracket) {
  std::size_t i = bracket + (toml.substr(bracket).starts_with(U"[[") ? 2 : 1);
  while (i < toml.size() && (toml[i] == ' ' || toml[i] == '\t' || toml[i] >= 0x80)) ++i;
  return i < toml.size() && (std::isalnum(static_cast<int>(toml[i])) != 0 ||
                             std::u32string_view(U"_-\"'").find(toml[i]) != std::u32string_view::npos);
}

/// toml++ has undefined behaviour when it asks whether some letters, such as é, are white space. Inside a
/// string it asks only after a backslash in one of several lines, so those get escapes instead.
std::u32string with_escapes(std::u32string_view string) {
  std::u32string escaped;
  bool after_backslash = false;
  for (const char32_t c : string) {
    if (c < 0x80) {
      escaped += c;
    } else {  // After a backslash it is an error either way.
      escaped +=
          text::to_utf32(after_backslash ? "?" : fmt::format("\\U{:08X}", static_cast<std::uint32_t>(c)));
    }
    after_backslash = c == '\\' && !after_backslash;
  }
  return escaped;
}

std::string stray_character_message(char32_t c) {
  const std::string character = text::to_utf8(c);
  if (std::u32string_view(U"“”„‘’‚«»").find(c) != std::u32string_view::npos) {
    return fmt::format("{} is a curly quote, as word processors make; use a plain \" instead", character);
  }
  return fmt::format(
      "{} ({}) can only stand in quotes or in a comment; retype it, or put the value in quotes", character,
      text::code_points_of(character));
}

}  // namespace

std::string screen_toml(std::string_view toml, const std::filesystem::path& file) {
  if (toml.size() > kMaxRecipeBytes) {
    throw io::InputError(file, fmt::format("is over {} MiB, too large for a recipe", kMaxRecipeBytes >> 20));
  }
  std::u32string chars = text::to_utf32(toml);
  const auto refuse = [&](std::size_t at, const std::string& message) {
    throw io::InputError(file, 1 + std::count(chars.data(), chars.data() + at, U'\n'), message);
  };
  std::u32string open;  // The brackets not yet closed.
  bool in_value = false;
  bool value_is_next = false;
  bool in_bare_value = false;
  std::u32string screened;  // All before `copied`.
  std::size_t copied = 0;
  int dots = 0;  // In the present key.
  for (std::size_t i = 0; i < chars.size();) {
    char32_t& c = chars[i];
    if (c == '#') {
      i = std::min(chars.find('\n', i), chars.size());
      continue;
    }
    const bool is_quote = c == '"' || c == '\'';
    if (is_quote && !in_bare_value) {
      const std::size_t size = end_of_string(chars, i) - i;
      const std::u32string string = chars.substr(i, size);
      screened.append(chars, copied, i - copied)
          .append(string.starts_with(UR"(""")") ? with_escapes(string) : string);
      copied = i += size;
      value_is_next = false;
      continue;
    }
    if (c >= 0x80) {
      if (!text::is_space(c) && !text::is_invisible(c)) refuse(i, stray_character_message(c));
      c = ' ';
    }
    if (c == '[' && open.empty() && !in_value && !begins_a_name(chars, i)) {
      refuse(i, "a section's name must follow the [, as in [train]");
    }
    if (c == '=' || c == '\n') in_value = c == '=' || !open.empty();
    // toml++ assumes this too.
    if (c == '}' && open.ends_with('[')) refuse(i, "a list that begins with [ must end with ], not }");
    // As toml++ reads it, a number or a word runs on over quotes.
    const bool ends_value = text::is_any_of(c, U"\n,]}");
    in_bare_value = !ends_value && (in_bare_value || (value_is_next && !text::is_any_of(c, U" \t\r[{")));
    if (!text::is_any_of(c, U" \t\r\n"))
      value_is_next = c == '=' || (in_value && (c == '[' || (c == ',' && open.ends_with('['))));
    if (c == '[' || c == '{') open += c;
    if ((c == ']' || c == '}') && !open.empty()) open.pop_back();
    if (c == '.') ++dots;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (std::max(static_cast<int>(open.size()), dots) > kMaxNesting) {
      refuse(i, fmt::format("nested more than {} deep; no key needs more than two levels", kMaxNesting));
    }
    ++i;
  }
  return text::to_utf8(screened.append(chars, copied));
}

}  // namespace tacodca::config
