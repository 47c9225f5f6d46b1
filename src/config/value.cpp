#include "config/value.h"

#include <fmt/format.h>

#include "io/error.h"

namespace tacodca::config {
namespace {

void append_printable(std::string& out, char c) {
  const auto byte = static_cast<unsigned char>(c);
  if (byte < 0x20 || byte == 0x7f) {
    out += fmt::format("\\u{:04X}", byte);
  } else {
    out += c;
  }
}

struct TomlWriter {
  std::string operator()(std::monostate) const { return "a table or a date"; }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{}", number); }

  std::string operator()(const std::string& text) const {
    std::string out = "\"";
    for (const char c : text) {
      if (c == '"' || c == '\\') out += '\\';
      append_printable(out, c);
    }
    return out + '"';
  }

  std::string operator()(const Value::List& list) const {
    std::string out = "[";
    for (const Value& item : list) {
      if (out.size() > 1) out += ", ";
      out += to_toml(item);
    }
    return out + ']';
  }
};

}  // namespace

std::string to_toml(const Value& value) { return std::visit(TomlWriter{}, value.data); }

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMaxBytes = 120;
  std::string out;
  for (const char c : text) {
    const bool begins_a_character = (c & 0xc0) != 0x80;
    if (out.size() >= kMaxBytes && begins_a_character) return out + "...";
    append_printable(out, c);
  }
  return out;
}

void Assignment::refuse(const std::string& message) const { throw io::InputError(origin + ": " + message); }

}  // namespace tacodca::config
