#include "corpus/audio_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "corpus/files.h"
#include "corpus/string_tools.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> kExtensions = {".wav", ".flac", ".mp3", ".ogg"};
constexpr std::array<std::string_view, 4> kAudioFolders = {"wavs", "wav", "clips", "audio"};
/// File lists and Kaldi folders sit this far below the folder that their paths start from.
constexpr int kParentsTried = 3;

std::string with_forward_slashes(std::string name) {
  std::ranges::replace(name, '\\', '/');
  const auto repeated = std::ranges::unique(name, [](char a, char b) { return a == '/' && b == '/'; });
  name.erase(repeated.begin(), repeated.end());
  return name;
}

std::string local_name(const std::string& written, const std::string& prefix) {
  std::string name = with_forward_slashes(written);
  if (!prefix.empty() && name.starts_with(prefix)) name.erase(0, name.find_first_not_of('/', prefix.size()));
  return name;
}

/// The places where a name may stand as it is.
class UsualPlaces {
 public:
  UsualPlaces(const fs::path& root, const fs::path& audio_dir) {
    if (!audio_dir.empty()) {
      folders_ = {audio_dir};
      return;
    }
    for (const std::string_view name : kAudioFolders) {
      if (const auto folder = find_entry(root, name); folder && is_folder(*folder))
        folders_.push_back(*folder);
    }
    folders_.push_back(root);
    ancestors_ = {root};
    while (std::ssize(ancestors_) <= kParentsTried) ancestors_.push_back(ancestors_.back().parent_path());
  }

  fs::path find(const std::string& name) const {
    if (name.find('\0') != std::string::npos) return {};
    const std::size_t slash = name.find('/');
    for (const fs::path& folder : folders_) {
      if (fs::path found = find_in(folder, name); !found.empty()) return found;
    }
    // Only the nearest folder that has the path's start: another corpus may lie further up.
    for (const fs::path& folder : ancestors_) {
      if (slash != std::string::npos && is_folder(folder / name.substr(0, slash)))
        return find_in(folder, name);
    }
    return {};
  }

  /// The likeliest, for messages.
  std::string describe(const std::string& name, const fs::path& root) const {
    const bool is_path = has_audio_extension(name) && name.find('/') != std::string::npos;
    const fs::path path = (is_path ? folders_.back() : folders_.front()) / name;
    const std::string inside = path.lexically_relative(root).string();
    std::string shown = excerpt(inside.empty() || inside.starts_with("..") ? path.string() : inside, 200);
    shown = shown.substr(1, shown.size() - 2);
    return has_audio_extension(name) ? shown : shown + ".wav, .flac, .mp3, .ogg";
  }

 private:
  static fs::path find_in(const fs::path& folder, const std::string& name) {
    const fs::path path = folder / name;
    if (has_audio_extension(name)) return is_file(path) ? path.lexically_normal() : fs::path();
    for (const std::string_view extension : kExtensions) {
      const fs::path candidate = path.string().append(extension);
      if (is_file(candidate)) return candidate.lexically_normal();
    }
    return {};
  }

  std::vector<fs::path> folders_;
  std::vector<fs::path> ancestors_;  ///< The root, then its parents.
};

/// All the audio below a folder, by every ending of its path: "a1", "wavs/a1", "voice/wavs/a1".
class AudioIndex {
 public:
  struct Match {
    fs::path audio;
    bool ambiguous = false;
  };

  explicit AudioIndex(fs::path folder) : folder_(std::move(folder)), files_(files_below(folder_)) {
    for (std::size_t index = 0; index < files_.size(); ++index) {
      if (!has_audio_extension(files_[index])) continue;
      const std::string_view stem = without_audio_extension(files_[index]);
      for (std::string& ending : endings(files_[index])) {
        Entry& entry = by_ending_.try_emplace(std::move(ending), Entry{index}).first->second;
        // One clip in two formats is no reason to doubt.
        entry.ambiguous = entry.ambiguous || without_audio_extension(files_[entry.file]) != stem;
        if (audio_rank(files_[index]) < audio_rank(files_[entry.file])) entry.file = index;
      }
    }
  }

  Match find(const std::string& name) const {
    for (const std::string& ending : endings(name)) {
      const auto found = by_ending_.find(ending);
      if (found != by_ending_.end()) return {folder_ / files_[found->second.file], found->second.ambiguous};
    }
    return {};
  }

 private:
  struct Entry {
    std::size_t file = 0;
    bool ambiguous = false;
  };

  /// Longest first.
  static std::vector<std::string> endings(std::string_view name) {
    const std::string path = '/' + folded(without_audio_extension(name));
    std::vector<std::string> result;
    for (std::size_t end = path.size(); end > 0 && std::ssize(result) <= kMaxFolderDepth;) {
      end = path.rfind('/', end - 1);
      result.insert(result.begin(), path.substr(end + 1));
    }
    return result;
  }

  fs::path folder_;
  std::vector<std::string> files_;
  std::unordered_map<std::string, Entry> by_ending_;
};

/// Matches the rows in `lost` by their endings, and marks as `doubtful` those that could be several files.
void match_by_ending(std::vector<Row>& rows, const std::vector<std::string>& names,
                     const std::vector<std::size_t>& lost, const fs::path& folder,
                     std::vector<bool>& doubtful) {
  const AudioIndex index(folder);
  // The name that claims each file, or "" for several: "bob/01" must not get anna/01.wav because bob's is
  // missing.
  std::unordered_map<std::string, std::string> claims;
  const auto claim = [&](std::size_t row) {
    const std::string name = folded(without_audio_extension(names[row]));
    const auto [first, is_new] = claims.try_emplace(rows[row].audio.string(), name);
    if (!is_new && first->second != name) first->second.clear();
  };
  for (const std::size_t row : lost) {
    const AudioIndex::Match match = index.find(names[row]);
    doubtful[row] = match.ambiguous;
    if (!match.ambiguous) rows[row].audio = match.audio;
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows[row].audio.empty()) claim(row);
  }
  for (const std::size_t row : lost) {
    if (rows[row].audio.empty() || !claims[rows[row].audio.string()].empty()) continue;
    const std::string written_folder = folded(fs::path(names[row]).parent_path().filename().string());
    if (written_folder != folded(rows[row].audio.parent_path().filename().string())) rows[row].audio.clear();
  }
}

}  // namespace

void find_audio(Manifest& manifest, const fs::path& root, const config::DataSettings& settings) {
  const UsualPlaces places(root, settings.audio_dir);
  const std::string prefix = with_forward_slashes(settings.strip_prefix);
  std::vector<Row>& rows = manifest.rows;
  std::vector<std::string> names(rows.size());
  std::vector<std::size_t> lost;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    names[row] = local_name(rows[row].audio_name, prefix);
    rows[row].audio = places.find(names[row]);
    if (rows[row].audio.empty()) lost.push_back(row);
  }
  if (lost.empty()) return;

  std::vector<bool> doubtful(rows.size());
  const bool lists_are_apart = folded(root.filename().string()) == "filelists";
  const fs::path folder = !settings.audio_dir.empty() ? settings.audio_dir
                          : lists_are_apart           ? root.parent_path()
                                                      : root;
  match_by_ending(rows, names, lost, folder, doubtful);

  std::size_t matched = 0;
  for (const std::size_t row : lost) {
    if (!rows[row].audio.empty()) {
      ++matched;
    } else if (doubtful[row]) {
      manifest.reject(
          rows[row], "missing_audio",
          fmt::format("several files could be {}; set data.audio_dir to the folder with the right one",
                      excerpt(rows[row].audio_name)));
    } else {
      manifest.reject(rows[row], "missing_audio",
                      fmt::format("no audio for {} (looked for {})", excerpt(rows[row].audio_name, 200),
                                  places.describe(names[row], root)));
    }
  }
  if (matched > 0) {
    manifest.details +=
        fmt::format("{}{} found by name", manifest.details.empty() ? "" : "; ", counted(matched, "clip"));
  }
  std::erase_if(rows, [](const Row& row) { return row.audio.empty(); });
}

}  // namespace tacodca::corpus
