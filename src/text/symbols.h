#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

inline constexpr std::int32_t kPaddingId = 0;
inline constexpr std::size_t kMaxSymbols = 65536;

/// The rows of the embedding. Id 0 is padding, whose name is the empty string.
class SymbolTable {
 public:
  SymbolTable() = default;
  /// Gives `symbols` the ids 1, 2, 3... Throws io::InputError on an empty or repeated one.
  explicit SymbolTable(const std::vector<std::string>& symbols);
  /// The distinct tokens in code point order, so that the order of a corpus's rows does not matter.
  static SymbolTable from_tokens(std::vector<std::string> tokens);

  /// The number of symbols, padding included.
  int size() const { return static_cast<int>(names_.size()); }
  /// The symbols, indexed by id.
  const std::vector<std::string>& names() const { return names_; }
  std::optional<std::int32_t> find(std::string_view symbol) const;

  bool operator==(const SymbolTable&) const = default;

 private:
  std::vector<std::string> names_{""};
  std::map<std::string, std::int32_t, std::less<>> ids_;
};

struct UnknownSymbol {
  std::string symbol;
  std::string code_point;  ///< "U+017C"; several, with spaces between, for a longer symbol.
  long count = 0;
  long first_line = 0;
  std::string read_as;  ///< The nearest that the voice has; empty if it is left out.
  std::string word;     ///< The first word that loses a letter by it, if any does.
};

/// "U+0061 U+0303" for an a with a combining tilde.
std::string code_points_of(std::string_view symbol);

/// Adds the unknown symbols of the text at `line` to a running total, which it keeps sorted by symbol.
void merge_unknown(std::vector<UnknownSymbol>& total, std::span<const UnknownSymbol> found, long line);

/// A table of each symbol, its reading, code point, count and first line, with no final line end. Those that
/// cost a word a letter come first, and then the commonest.
std::string unknown_symbol_table(std::span<const UnknownSymbol> unknown);

}  // namespace tacodca::text
