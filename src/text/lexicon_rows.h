#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

/// One line of a lexicon, cut into cells.
struct LexiconRow {
  long line = 0;
  std::vector<std::u32string> cells;  ///< Trimmed and unquoted; at least one.
  char32_t separator = 0;             ///< The mark between the cells, or 0 for white space.
  bool is_respelling = false;         ///< Whether an arrow parts the cells.
  bool only_spaces = false;           ///< Nothing but a single space parts the word from the rest.
};

/// Finds the separator of each line by itself, as files edited by hand mix them.
/// Blank lines and comments are left out.
std::vector<LexiconRow> split_lexicon_rows(std::string_view text);

}  // namespace tacodca::text
