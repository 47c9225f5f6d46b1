#pragma once

#include <optional>
#include <string_view>

#include "corpus/columns.h"
#include "corpus/manifest.h"

namespace tacodca::corpus {

/// Seconds from "83.5", "83,5", "83.5 s", "1:23.5" or "00:01:23,500". Never negative.
std::optional<double> parse_time(std::string_view text);

/// Fills in the row's times from its record. A row whose times make no sense is marked.
void read_time_cells(const Record& record, const Columns& columns, Row& row);

/// Rejects the rows that read_time_cells() marked.
void reject_bad_times(Manifest& manifest);
/// reject_bad_times(), unless the columns hold something other than times, such as dates.
void settle_times(Manifest& manifest);

/// A table with a file for each row may give the times at which those files were cut from a recording.
/// Drops the times if the files' lengths say so, and throws io::InputError if they cannot be seconds.
void drop_times_of_cut_clips(Manifest& manifest);

}  // namespace tacodca::corpus
