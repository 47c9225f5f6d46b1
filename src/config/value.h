#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tacodca::config {

/// A key's value, whether it came from TOML, the command line or stored JSON.
struct Value {
  using List = std::vector<Value>;
  /// std::monostate stands for what no key takes: a table, a date, a null.
  std::variant<std::monostate, bool, std::int64_t, double, std::string, List> data;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&data);
  }
};

/// The value as TOML, on one line.
std::string to_toml(const Value& value);

/// The text made fit for a one-line message: control characters are escaped, and a long text is cut short.
std::string excerpt(std::string_view text);

/// One "key = value" that someone wrote.
struct Assignment {
  std::string key;
  Value value;
  std::string origin;               ///< Begins its error messages: "voice.toml:12" or "--set a.b=c".
  std::filesystem::path base;       ///< What its relative paths start from; empty leaves paths as they are.
  std::optional<std::string> bare;  ///< The unquoted text of an override, for keys that take strings.

  [[noreturn]] void refuse(const std::string& message) const;
};

}  // namespace tacodca::config
