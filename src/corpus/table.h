#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::corpus {

struct Record {
  long line = 0;
  long last_line = 0;              ///< Later than `line` when a quoted cell holds a line break.
  std::vector<std::string> cells;  ///< Not trimmed. Empty when the row is past a limit.

  /// One cell, trimmed; empty past the row's end, or for a negative column.
  std::string_view cell(int column) const;
  /// The number of cells, up to the last that holds anything.
  int width() const;
  /// Makes one cell of this column and those after it.
  void join_cells_from(int column, char separator);
  /// Makes cells of the first words of the last cell.
  void split_off_words(int count);
};

struct Table {
  char separator = '|';  ///< Or '\t', ';', ','. With ':' ("id: text") and ' ' a row is cut only once.
  std::vector<Record> records;
};

/// Cuts UTF-8 text into cells, finding the separator and whether quotes are CSV's or belong to the text.
/// Blank rows, comments and Excel's "sep=" line are left out.
Table split_table(std::string_view text, const std::filesystem::path& name_for_errors,
                  std::optional<char> separator = std::nullopt);

}  // namespace tacodca::corpus
