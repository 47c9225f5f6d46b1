#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/manifest.h"
#include "serve/descriptor.h"

namespace tacodca::record {

inline constexpr std::size_t kMaxTakes = 10'000;

/// One recording of one sentence.
struct Take {
  std::string id;
  std::string text;
  double seconds = 0;               ///< Without the silence at its ends.
  std::vector<std::string> faults;  ///< As in Verdict.
};

/// The folder that is recorded into. Its metadata.csv and wavs/ are a corpus at every moment, and
/// recording.json has the script, the speaker's consent and every take. No take is ever removed or
/// overwritten.
///
/// metadata.csv alone says which takes are kept. It is read anew each time, so a person may edit it.
class Folder {
 public:
  /// Makes or opens it, and keeps other recorders out. Throws io::InputError for a folder with other content.
  explicit Folder(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path audio_of(const std::string& id) const { return path_ / "wavs" / (id + ".wav"); }

  const std::vector<std::string>& script() const { return script_; }
  void set_script(std::vector<std::string> script);

  bool has_consent() const { return !consent_time_.empty(); }
  void give_consent();

  const std::vector<Take>& takes() const { return takes_; }
  /// The take with this sound and text, as when a page sends one again for want of an answer; otherwise null.
  const Take* find_take(std::string_view wav, std::string_view text) const;
  /// Writes the sound of the next take, and returns its id.
  std::string save_sound(std::string_view wav, std::string_view text) const;
  void add(Take take);

  /// The rows of metadata.csv, each with its `id`, `text` and `audio`. Throws io::InputError.
  std::vector<corpus::Row> kept() const;
  /// Puts a take into metadata.csv in place of the others of its sentence, or leaves it out.
  void set_kept(const Take& take, bool is_kept) const;

 private:
  void load();
  void save() const;

  std::filesystem::path path_;
  serve::Descriptor lock_;
  std::vector<std::string> script_;
  std::string consent_time_;
  std::vector<Take> takes_;
};

/// The content of a metadata.csv with these rows.
std::string metadata_of(const std::vector<corpus::Row>& rows);

}  // namespace tacodca::record
