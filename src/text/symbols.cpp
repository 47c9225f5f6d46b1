#include "text/symbols.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/error.h"
#include "text/unicode.h"

namespace tacodca::text {

SymbolTable::SymbolTable(const std::vector<std::string>& symbols) {
  if (symbols.size() > kMaxSymbols) {
    throw io::InputError(
        fmt::format("{} symbols are more than the {} allowed; if these are whole words in IPA, "
                    "set text.phone_split = \"characters\"",
                    symbols.size(), kMaxSymbols));
  }
  for (const std::string& symbol : symbols) {
    if (symbol.empty())
      throw io::InputError("a symbol is empty; padding is added by itself, so leave it out");
    if (!ids_.emplace(symbol, size()).second) {
      throw io::InputError(fmt::format("the symbol \"{}\" is listed twice; keep one", symbol));
    }
    names_.push_back(symbol);
  }
}

SymbolTable SymbolTable::from_tokens(std::vector<std::string> tokens) {
  std::ranges::sort(tokens);  // UTF-8 sorts by code point.
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
  return SymbolTable(tokens);
}

std::optional<std::int32_t> SymbolTable::find(std::string_view symbol) const {
  const auto found = ids_.find(symbol);
  if (found == ids_.end()) return std::nullopt;
  return found->second;
}

std::string code_points_of(std::string_view symbol) {
  std::string names;
  for (const char32_t c : to_utf32(symbol)) {
    names += fmt::format("{}U+{:04X}", names.empty() ? "" : " ", static_cast<std::uint32_t>(c));
  }
  return names;
}

void merge_unknown(std::vector<UnknownSymbol>& total, std::span<const UnknownSymbol> found, long line) {
  // Kept sorted by symbol, so that a long text in the wrong script is not searched end to end each time.
  for (const UnknownSymbol& unknown : found) {
    auto place = std::ranges::lower_bound(total, unknown.symbol, {}, &UnknownSymbol::symbol);
    if (place == total.end() || place->symbol != unknown.symbol) {
      place =
          total.insert(place, {unknown.symbol, unknown.code_point, 0, line, unknown.read_as, unknown.word});
    }
    place->count += unknown.count;
  }
}

std::string unknown_symbol_table(std::span<const UnknownSymbol> unknown) {
  constexpr std::size_t kMaxRows = 40;
  std::vector<UnknownSymbol> rows(unknown.begin(), unknown.end());
  std::ranges::stable_sort(rows, std::greater{},
                           [](const UnknownSymbol& row) { return std::pair(!row.word.empty(), row.count); });
  rows.resize(std::min(rows.size(), kMaxRows));
  const auto quoted = [](const std::string& text) { return text == "\"" ? "'\"'" : '"' + text + '"'; };
  const auto reading = [&](const UnknownSymbol& row) {
    if (!row.word.empty()) return "nothing, in " + quoted(row.word);
    return row.read_as.empty() ? std::string("nothing") : quoted(row.read_as);
  };
  std::size_t width = 10;
  std::size_t reading_width = 7;
  for (const UnknownSymbol& row : rows) {
    width = std::max(width, row.code_point.size());
    reading_width = std::max(reading_width, to_utf32(reading(row)).size());
  }

  std::string table = fmt::format("  {:<8} {:<{}}  {:<{}} {:>7}  first line", "symbol", "read as",
                                  reading_width, "code point", width, "count");
  for (const UnknownSymbol& row : rows) {
    table += fmt::format("\n  {:<8} {:<{}}  {:<{}} {:>7}  {}", quoted(row.symbol), reading(row),
                         reading_width, row.code_point, width, row.count, row.first_line);
  }
  if (unknown.size() > rows.size())
    table += fmt::format("\n  and {} rarer ones", unknown.size() - rows.size());
  return table;
}

}  // namespace tacodca::text
