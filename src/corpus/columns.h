#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/table.h"

namespace tacodca::corpus {

/// Which column holds what, from 0; -1 for none.
struct Columns {
  int audio = -1;
  int text = -1;
  int normalized = -1;  ///< Used instead of `text` where it is filled in.
  int speaker = -1;
  int start = -1;  ///< The start time, which comes with `end` or `duration`.
  int end = -1;
  int duration = -1;
  int count = 0;
  double units_per_second = 1;
  int unexplained = -1;  ///< An ignored column of whole numbers, which could be speakers.

  /// The columns as data.columns would name them: ["id", "speaker", "text"].
  std::string describe() const;
};

/// The columns that data.columns names. Throws io::InputError for an unknown name, or without an id and a
/// text.
Columns named_columns(const std::vector<std::string>& names);

/// The columns by their titles, or by JSON keys; nothing unless they name both the audio and the text.
/// With `phones`, a column of phones takes the place of the text.
std::optional<Columns> titled_columns(const std::vector<std::string>& titles, bool phones);

/// Whether a first row that titled_columns() cannot read has titles all the same: one names the audio.
bool is_unknown_header(const Record& record);

/// Whether a title names the audio's column, as "id", "file" and "Audio path" do.
bool is_audio_title(std::string_view cell);

/// Infers the columns from what the rows hold. Throws io::InputError, naming data.columns, when that leaves
/// any doubt.
Columns infer_columns(std::span<const Record> records, const std::filesystem::path& name_for_errors);

}  // namespace tacodca::corpus
