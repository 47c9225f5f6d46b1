#include "corpus/long_recordings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

std::string advice_on_transcribing(const std::filesystem::path& path) {
  std::filesystem::path first = path;
  if (is_folder(path)) {
    const std::vector<std::string> files = files_below(path);
    const auto found = std::ranges::find_if(files, has_audio_extension);
    if (found == files.end()) return "";
    first /= *found;
  }
  const std::string own = first.extension().string();
  const bool is_read = text::is_among(text::to_utf32(folded(own)), U".wav .flac .mp3 .ogg");
  const std::string extension = is_read ? own : ".wav";
  const auto quoted = [](const std::filesystem::path& name) {
    return fmt::format("'{}'", fmt::join(text::split(name.native(), '\''), R"('\'')"));  // For a shell.
  };
  return fmt::format(
      ". If you have no text, {}whisper.cpp writes subtitles that tacodca reads: `whisper-cli -m "
      "ggml-base.bin -l auto -osrt {}`",
      is_read ? "" : "convert the sound to WAV; then ",
      first == path ? quoted(first.replace_extension(extension))
                    : quoted(first.parent_path()) + "/*" + extension);
}

}  // namespace tacodca::corpus
