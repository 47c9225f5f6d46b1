#include "corpus/long_recordings.h"

#include <fmt/format.h>

#include <vector>

#include "corpus/files.h"
#include "corpus/string_tools.h"

namespace tacodca::corpus {

std::string advice_on_long_recordings(const std::filesystem::path& folder, double max_seconds) {
  constexpr int kMaxMeasured = 20;
  constexpr std::size_t kLongestPath = 400;
  std::vector<std::filesystem::path> texts;
  int measured = 0;
  double seconds = 0;
  for (const std::filesystem::path& file : entries_of(folder)) {
    if (folded(file.extension().string()) == ".txt" && !is_note(file)) texts.push_back(file);
    if (!has_audio_extension(file.string()) || measured == kMaxMeasured) continue;
    seconds += stated_seconds(file);
    ++measured;
  }
  if (seconds <= 2 * max_seconds * measured) return "";
  const char* first_step =
      texts.empty()       ? "put subtitles of the same name beside each, or save their text as book.txt and "
      : texts.size() == 1 ? ""
                          : "join their texts into one book.txt, in any order, and ";
  return fmt::format(
      "the recordings are too long to train on; {}cut them into sentences with `tacodca segment {} {} -o "
      "clips`, "
      "then use the folder clips",
      first_step, excerpt(folder.string(), kLongestPath),
      texts.size() == 1 ? excerpt(texts[0].string(), kLongestPath) : "book.txt");
}

}  // namespace tacodca::corpus
