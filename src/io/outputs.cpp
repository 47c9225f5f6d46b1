#include "io/outputs.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <ranges>

#include "io/builtin.h"
#include "io/error.h"
#include "io/file.h"
#include "io/partial_files.h"
#include "io/run_layout.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;

/// The extensions by which people and programs know a format.
constexpr std::string_view kKnownExtensions =
    ".3gp .aac .ac3 .aif .aifc .aiff .alac .amr .ape .au .avi .caf .flac .flv .gsm .m4a .m4b .m4r .m4v .mid "
    ".mka "
    ".mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg .oga .ogg .ogv .opus .pcm .raw .sph .spx .ulaw .w64 .wav .weba "
    ".webm "
    ".wma .wmv .wv "
    ".avif .bmp .eps .gif .heic .jpeg .jpg .pdf .png .ps .svg .tif .tiff .webp "
    ".ckpt .gguf .h5 .hdf5 .mat .npy .npz .onnx .parquet .pickle .pkl .pt .pth .safetensors .tflite "
    ".ass .ctm .dfxp .lab .lrc .sbv .srt .ssa .sub .textgrid .ttml .vtt "
    ".csv .doc .docx .epub .htm .html .ini .json .jsonl .markdown .md .odt .rtf .ssml .toml .tsv .txt .xls "
    ".xlsx "
    ".xml .yaml .yml "
    ".7z .bz2 .gz .tar .tgz .xz .zip .zst";

bool is_listed(const std::string& extension, std::string_view list) {
  return fmt::format(" {} ", list).find(' ' + extension + ' ') != std::string::npos;
}

void require_format(const fs::path& name, const fs::path& file, std::string_view extensions) {
  std::string extension = file.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (is_listed(extension, kKnownExtensions) && !is_listed(extension, extensions)) {
    throw InputError(
        name, fmt::format("this output cannot be written as {}; end its name with {}{}", extension,
                          extensions.find(' ') == std::string_view::npos ? "" : "one of ", extensions));
  }
}

/// A device and an inode, which all the names of a file share.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

/// The first part of `path` below `folder`: "." for the folder itself, and empty for a path outside it.
fs::path entry_below(const fs::path& folder, const fs::path& path) {
  const fs::path relative = path.lexically_relative(folder);
  return relative.empty() || *relative.begin() == ".." ? fs::path() : *relative.begin();
}

fs::path hidden_name_in(const fs::path& folder) {
  std::random_device random;
  return folder / fmt::format(".tacodca-{:08x}{:08x}.pending", random(), random());
}

}  // namespace

struct Output {
  fs::path name;                      ///< As the user gave it.
  fs::path target;                    ///< Absolute, and without links.
  std::vector<std::string> patterns;  ///< Empty for a file.
  fs::path stage;
  std::vector<fs::path> replaced;  ///< The entries of a folder that go at the commit.

  bool owns(const fs::path& entry) const {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), entry.c_str(), FNM_PERIOD) == 0;
    });
  }

  bool covers(const fs::path& other_target) const {
    const fs::path entry = entry_below(target, other_target);
    return !entry.empty() && (patterns.empty() || entry == "." || owns(entry));
  }
};

namespace {

/// Renames that are undone, unless they are kept.
class Renames {
 public:
  Renames() = default;
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames() {
    std::error_code ignored;
    for (const auto& [from, to] : std::views::reverse(done_)) fs::rename(to, from, ignored);
  }

  void set_aside(const fs::path& path) {
    old_.push_back(hidden_name_in(path.parent_path()));
    move(path, old_.back());
  }

  void replace(const fs::path& from, const fs::path& to) {
    if (!fs::exists(fs::symlink_status(to))) return move(from, to);
    // A second link keeps the old file, so that its name is never missing. Some file systems have no links.
    const fs::path old = hidden_name_in(to.parent_path());
    std::error_code no_link;
    fs::create_hard_link(to, old, no_link);
    if (no_link) {
      set_aside(to);
      return move(from, to);
    }
    std::error_code error;
    fs::rename(from, to, error);
    if (error) {
      fs::remove(old, no_link);
      throw fs::filesystem_error("", from, to, error);
    }
    old_.push_back(old);
    done_.emplace_back(to, old);
  }

  void keep() {
    done_.clear();
    std::error_code ignored;
    for (const fs::path& old : old_) fs::remove_all(old, ignored);
  }

 private:
  void move(const fs::path& from, const fs::path& to) {
    fs::rename(from, to);
    done_.emplace_back(from, to);
  }

  std::vector<std::pair<fs::path, fs::path>> done_;
  std::vector<fs::path> old_;
};

void put_in_place(const Output& output, Renames& renames) {
  if (!fs::exists(output.stage)) return;
  if (output.patterns.empty() || !fs::exists(output.target))
    return renames.replace(output.stage, output.target);
  for (const fs::path& entry : output.replaced) renames.set_aside(entry);
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(output.stage), {}))
    renames.replace(entry, output.target / entry.filename());
}

std::atomic<const Outputs::State*> begun_outputs;

}  // namespace

struct Outputs::State {
  std::vector<fs::path> inputs;
  std::vector<Output> outputs;
  std::map<FileIdentity, fs::path> doomed;  ///< The files that will be replaced, with their outputs' names.
  std::list<PartialFile> partial;

  void require_spared(const fs::path& input) const {
    const auto identity = doomed.empty() ? std::nullopt : identity_of(input);
    if (!identity || !doomed.contains(*identity)) return;
    throw InputError(
        doomed.at(*identity),
        fmt::format("writing this would replace {}, which is an input; choose another name", input.string()));
  }

  void add(Output output) {
    const auto refuse_pair = [&](const fs::path& other) {
      throw InputError(output.name, fmt::format("this is also the place of the output {}; give each its own",
                                                other.string()));
    };
    std::vector<fs::path> files{output.target};
    for (const fs::path& entry : output.replaced) {
      files.push_back(entry);
      if (fs::is_directory(fs::symlink_status(entry)))
        files.insert(files.end(), fs::recursive_directory_iterator(entry), {});
    }
    for (const Output& other : outputs) {
      if (other.covers(output.target) || output.covers(other.target)) refuse_pair(other.name);
    }
    for (const fs::path& file : files) {
      const auto identity = identity_of(file);
      if (identity && doomed.try_emplace(*identity, output.name).first->second != output.name)
        refuse_pair(doomed.at(*identity));
    }
    for (const fs::path& input : inputs) require_spared(input);
    if (std::ranges::any_of(files, belongs_to_a_run))
      throw InputError(output.name, "a run keeps its own files there; choose another name");

    // A folder that exists may be a mount point, or the only place that can be written.
    output.stage =
        hidden_name_in(fs::is_directory(output.target) ? output.target : output.target.parent_path());
    outputs.push_back(std::move(output));
  }

  void discard() {
    if (const State* self = this; !begun_outputs.compare_exchange_strong(self, nullptr)) return;
    std::error_code ignored;
    for (const Output& output : outputs) fs::remove_all(output.stage, ignored);
    outputs.clear();
    partial.clear();
  }
};

Outputs::Outputs() : state_(std::make_unique<State>()) {}

Outputs::~Outputs() { state_->discard(); }

void Outputs::reads(const fs::path& input) {
  if (input.empty()) return;
  state_->require_spared(state_->inputs.emplace_back(is_builtin(input) ? builtin_file(input) : input));
}

void Outputs::writes(const fs::path& file, std::string_view extensions) {
  if (file.empty()) return;
  require_writable(file);
  if (std::error_code absent; !fs::exists(file, absent) || fs::is_regular_file(file, absent)) {
    const fs::path target = resolved_path(file);
    require_writable(target);
    state_->add({file, target});
    // Stdout may have been sent to a file of any name.
    if (!file.native().starts_with("/dev/")) require_format(file, target, extensions);
  }
  require_format(file, file, extensions);
}

void Outputs::writes_folder(const fs::path& folder, std::vector<std::string> patterns, bool replace) {
  if (folder.empty()) return;
  Output output{folder, resolved_path(folder), std::move(patterns)};
  if (fs::exists(output.target) && !fs::is_directory(output.target))
    throw InputError(folder, "cannot write: Not a directory");
  require_writable(folder / ".any");
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(output.target, absent)) {
    if (output.owns(entry.filename())) output.replaced.push_back(entry);
  }
  std::ranges::sort(output.replaced);
  state_->add(output);
  if (replace || output.replaced.empty()) return;
  const std::size_t more = output.replaced.size() - 1;
  throw InputError(folder, fmt::format("already holds {}{}; give a new folder, or add --force to replace {}",
                                       output.replaced[0].filename().string(),
                                       more > 0 ? fmt::format(" and {} more like it", more) : "",
                                       more > 0 ? "them all" : "it"));
}

void Outputs::begin() {
  for (const Output& output : state_->outputs) state_->partial.emplace_back(output.stage);
  begun_outputs = state_.get();
}

void Outputs::commit() {
  const DeferredSignals deferred;
  Renames renames;
  for (const Output& output : state_->outputs) {
    try {
      put_in_place(output, renames);
    } catch (const fs::filesystem_error& error) {
      throw std::runtime_error(fmt::format("{}: cannot write: {} (no earlier file was harmed)",
                                           output.name.string(), error.code().message()));
    }
  }
  for (const Output& output : state_->outputs) sync_folder(output.stage.parent_path());
  renames.keep();
  state_->discard();
}

void require_not_output(const fs::path& input) {
  if (const Outputs::State* state = begun_outputs) state->require_spared(input);
}

fs::path staged_path(const fs::path& path) {
  const Outputs::State* state = begun_outputs;
  if (state == nullptr) return {};
  for (const Output& output : state->outputs) {
    if (output.patterns.empty() && path == output.name) return output.stage;
    if (const fs::path entry = entry_below(output.name, path); !entry.empty() && output.owns(entry))
      return output.stage / path.lexically_relative(output.name);
  }
  return {};
}

}  // namespace tacodca::io
