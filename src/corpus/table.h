#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::corpus {

struct Record {
  long line = 0;
  long last_line = 0;              ///< Later than `line` when a quoted cell holds a line break.
  std::vector<std::string> cells;  ///< Not trimmed. Empty when the row is past a limit.

  /// Trimmed; empty past the row's end, or for a negative column.
  std::string_view cell(int column) const;
  /// Cells up to the last that holds anything.
  int width() const;
};

struct Table {
  char separator = '|';  ///< Or '\t', ';', ','. With ':' ("id: text") and ' ' a row is cut only once.
  std::vector<Record> records;
};

/// Cuts UTF-8 text into cells, finding the separator and whether quotes are CSV's or belong to the text.
/// Blank rows, comments and Excel's "sep=" line are left out.
Table split_table(std::string_view text, const std::filesystem::path& name_for_errors);

}  // namespace tacodca::corpus
