#include "corpus/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <span>

#include "audio/sound_reader.h"
#include "corpus/manifest.h"
#include "corpus/string_tools.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

constexpr auto kAudioExtensions = std::to_array<std::string_view>(
    {".wav", ".flac", ".mp3", ".ogg", ".opus", ".oga", ".aif", ".aiff", ".au", ".caf", ".sph", ".w64"});
/// What phones and browsers record. A file of another kind beside one was converted from it.
constexpr auto kPhoneExtensions = std::to_array<std::string_view>(
    {".m4a", ".m4b", ".aac", ".amr", ".3gp", ".webm", ".weba", ".mka", ".wma"});
constexpr auto kVideoExtensions = std::to_array<std::string_view>(
    {".mp4", ".m4v", ".mov", ".mkv", ".avi", ".wmv", ".flv", ".mpg", ".mts", ".ogv"});

bool has_one_of(std::span<const std::string_view> extensions, std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos && name.size() - dot <= 5 &&
         std::ranges::find(extensions, folded(name.substr(dot))) != extensions.end();
}

template <class Visitor>
void visit_entries(const fs::path& folder, const Visitor& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.') && name != "__MACOSX") visit(*entry, name);
  }
}

}  // namespace

std::string_view without_audio_extension(std::string_view name) {
  return has_audio_extension(name) ? name.substr(0, name.rfind('.')) : name;
}

bool has_audio_extension(std::string_view name) {
  return has_one_of(kAudioExtensions, name) || has_one_of(kPhoneExtensions, name) || is_video(name);
}

bool is_video(std::string_view name) { return has_one_of(kVideoExtensions, name); }

int audio_rank(std::string_view name) {
  if (has_one_of(std::span(kAudioExtensions).first(1), name)) return 0;
  if (has_one_of(kAudioExtensions, name)) return 1;
  return is_video(name) ? 3 : 2;
}

double stated_seconds(const fs::path& audio) {
  try {
    audio::SoundReader reader(audio);
    std::int64_t samples = reader.stated_samples().value_or(0);
    for (std::size_t more = 0; !reader.stated_samples() && (more = reader.read().size()) > 0;)
      samples += static_cast<std::int64_t>(more);
    return static_cast<double>(samples) / reader.sample_rate();
  } catch (const std::invalid_argument&) {
    return 0;  // `check` reports it.
  }
}

bool is_note(const fs::path& file) {
  static const std::set<std::string> kNotes = {"readme", "license", "licence", "copying", "notes", "credits"};
  return kNotes.contains(folded(file.stem().string()));
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  visit_entries(folder,
                [&](const fs::directory_entry& entry, const std::string&) { entries.push_back(entry); });
  std::ranges::sort(entries, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
  return entries;
}

std::optional<fs::path> find_entry(const fs::path& folder, std::string_view name) {
  std::error_code ignored;
  if (fs::exists(folder / name, ignored)) return folder / name;
  std::optional<fs::path> found;
  const std::string wanted = folded(name);
  visit_entries(folder, [&](const fs::directory_entry& entry, const std::string& entry_name) {
    if (folded(entry_name) == wanted && (!found || entry.path() < *found)) found = entry.path();
  });
  return found;
}

std::vector<std::string> files_below(const fs::path& folder) {
  std::vector<std::string> files;
  std::set<fs::path> visited;
  for (std::deque<std::string> waiting = {""}; !waiting.empty(); waiting.pop_front()) {
    const std::string prefix = waiting.front();
    std::error_code ignored;
    if (!visited.insert(fs::canonical(folder / prefix, ignored)).second) continue;
    std::set<std::string> folders;
    visit_entries(folder / prefix, [&](const fs::directory_entry& entry, const std::string& name) {
      if (entry.is_directory(ignored)) {
        folders.insert(prefix + name + '/');
      } else if (entry.is_regular_file(ignored)) {
        files.push_back(prefix + name);
      }
    });
    if (files.size() > kMaxRows) {
      throw io::InputError(folder,
                           fmt::format("holds more than {} files, which is the limit; point data.path or "
                                       "data.audio_dir at a folder inside it",
                                       kMaxRows));
    }
    if (std::ranges::count(prefix, '/') < kMaxFolderDepth)
      waiting.insert(waiting.end(), folders.begin(), folders.end());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace tacodca::corpus
