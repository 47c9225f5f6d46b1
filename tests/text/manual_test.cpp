#include <gtest/gtest.h>

#include "io/text_file.h"
#include "text/frontend.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

TEST(Manual, EveryReadingInItsTablesIsTheOneGiven) {
  const std::string page = io::read_text_file(TACODCA_SOURCE_DIR "/docs/text.md");
  int checked = 0;
  bool in_table = false;
  for (const std::string_view line : split(page, '\n')) {
    in_table = line.ends_with("| Written | Spoken |") || (in_table && line.starts_with('|'));
    if (!in_table || !line.starts_with("| `")) continue;
    const std::vector<std::string_view> cells = split(line, '|');
    const Frontend frontend({.language = std::string(cells.size() == 5 ? split(cells[1], '`')[1] : "en")});
    const std::vector<std::string_view> written = split(cells[cells.size() - 3], '`');
    const std::vector<std::string_view> spoken = split(cells[cells.size() - 2], ';');
    ASSERT_EQ(written.size() / 2, spoken.size()) << line;
    for (std::size_t i = 0; i < spoken.size(); ++i, ++checked)
      EXPECT_EQ(frontend.clean(written[2 * i + 1]).text, trim(spoken[i]));
  }
  EXPECT_GT(checked, 50);
}

}  // namespace
}  // namespace tacodca::text
