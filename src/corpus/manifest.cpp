#include "corpus/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "corpus/string_tools.h"
#include "io/encoding.h"
#include "io/error.h"

namespace tacodca::corpus {

void Manifest::add(Row row) {
  if (rows.size() + problems.size() >= kMaxRows) {
    throw io::InputError(row.file, row.line, fmt::format("more than {} rows, which is the limit", kMaxRows));
  }
  row.text = trim(io::without_colour_codes(row.text));  // JSON may have held them in escapes.
  std::ranges::replace(row.text, '\n', ' ');
  if (row.audio_name.empty()) {
    reject(row, "bad_row", "the row names no audio");
  } else if (row.text.empty()) {
    reject(row, "no_text", fmt::format("no transcript for {}", excerpt(row.audio_name)));
  } else if (row.text.size() > kMaxTranscriptBytes) {
    reject(row, "too_long",
           fmt::format("the transcript of {} has {} bytes and the limit is {}; `tacodca segment` cuts a "
                       "recording into sentences",
                       excerpt(row.audio_name), row.text.size(), kMaxTranscriptBytes));
  } else {
    rows.push_back(std::move(row));
  }
}

void Manifest::reject(const Row& row, std::string kind, std::string message) {
  problems.push_back(unusable(row, std::move(kind), std::move(message)));
}

void Manifest::append(Manifest other) {
  if (layout.empty()) {
    layout = std::move(other.layout);
    details = std::move(other.details);
  }
  if (rows.empty()) rows.swap(other.rows);
  std::ranges::move(other.rows, std::back_inserter(rows));
  std::ranges::move(other.problems, std::back_inserter(problems));
}

}  // namespace tacodca::corpus
