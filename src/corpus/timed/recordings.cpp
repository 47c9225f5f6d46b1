#include "corpus/timed/recordings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "corpus/timed/timed_text.h"
#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> kTimedExtensions = {".textgrid", ".txt", ".lab", ".srt",
                                                              ".vtt",      ".tsv", ".csv"};

std::ptrdiff_t timed_rank(const fs::path& file) {
  return std::ranges::find(kTimedExtensions, folded(file.extension().string())) - kTimedExtensions.begin();
}

}  // namespace

bool may_be_timed(const fs::path& file) { return timed_rank(file) < std::ssize(kTimedExtensions); }

std::vector<std::string> possible_stems(const std::string& timed_file) {
  fs::path stem = fs::path(timed_file).replace_extension();
  std::vector<std::string> stems = {stem};
  // A number after the dot makes another take, not another language.
  const std::string extension = stem.extension();
  if (extension.size() > 1 && !text::is_digit(extension[1])) stems.push_back(stem.replace_extension());
  return stems;
}

fs::path recording_for(const fs::path& timed_file, const config::DataSettings& settings) {
  std::vector<fs::path> recordings =
      entries_of(settings.audio_dir.empty() ? timed_file.parent_path() : settings.audio_dir);
  std::erase_if(recordings, [](const fs::path& file) { return !has_audio_extension(file.string()); });
  std::ranges::stable_sort(recordings, {}, [](const fs::path& file) { return audio_rank(file.string()); });
  for (const std::string& stem : possible_stems(folded(timed_file.filename().string()))) {
    for (const fs::path& recording : recordings) {
      if (folded(recording.stem().string()) == stem) return recording;
    }
  }
  // A video beside the only sound file is what that was taken from.
  const bool is_alone =
      recordings.size() == 1 ||
      (recordings.size() > 1 && !is_video(recordings[0].string()) && is_video(recordings[1].string()));
  return is_alone ? recordings[0] : fs::path();
}

std::optional<Manifest> read_timed_files(std::vector<fs::path> files, const fs::path& recording,
                                         std::string_view encoding) {
  std::ranges::stable_sort(files, {}, timed_rank);
  std::optional<Manifest> found;
  const fs::path* chosen = nullptr;
  for (const fs::path& file : files) {
    if (chosen != nullptr && timed_rank(file) != timed_rank(*chosen)) break;
    std::optional<Manifest> manifest =
        parse_timed_text(io::read_text_file(file, encoding, "data.encoding"), file, recording);
    if (!manifest) continue;
    if (chosen != nullptr) {
      throw io::InputError(recording, fmt::format("both {} and {} give its times; give one as data.path",
                                                  chosen->filename().string(), file.filename().string()));
    }
    found = std::move(manifest);
    chosen = &file;
  }
  return found;
}

}  // namespace tacodca::corpus
