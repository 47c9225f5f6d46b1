#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::io {

inline constexpr std::string_view kSoundExtensions = ".wav .flac .ogg .opus .mp3";

/// What one command reads and writes. Each declaration is checked against the earlier ones, and throws
/// InputError for an output that is an input, another output or one of a run's own files, by any link or
/// spelling, or that cannot be written. Declaring changes nothing on the disk, and an empty name is ignored.
class Outputs {
 public:
  Outputs();
  /// Removes whatever was written and not committed.
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Declares an input: a file, or anything that a MODEL argument can name.
  void reads(const std::filesystem::path& input);
  /// Declares an output file. `extensions`, such as ".srt .vtt", name the formats that can be written. The
  /// extension of another format is refused, and one that names no format is not.
  void writes(const std::filesystem::path& file, std::string_view extensions);
  /// Declares an output folder. `patterns`, such as "*.wav" or "wavs", match all that will be written
  /// directly in the folder. Entries that match already are refused; with `replace` (--force) all of them go
  /// at the commit. Other entries stay.
  void writes_folder(const std::filesystem::path& folder, std::vector<std::string> patterns, bool replace);

  /// From now on, whatever io/file.h writes under a declared name is staged under a hidden name until
  /// commit(), and it refuses to read an output. Only one object of a process may have begun at a time.
  void begin();
  /// Puts everything that was written in its place. If that fails, every old file stays.
  void commit();

  struct State;

 private:
  std::unique_ptr<State> state_;
};

/// Throws InputError if `input` is an output of the command that has begun. It is for inputs that only come
/// to light on the way, such as a corpus's recordings.
void require_not_output(const std::filesystem::path& input);

/// Where `path` waits for the commit; empty unless it is an output of the command that has begun.
std::filesystem::path staged_path(const std::filesystem::path& path);

}  // namespace tacodca::io
