#include "corpus/layouts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "corpus/audio_finder.h"
#include "corpus/files.h"
#include "corpus/long_recordings.h"
#include "corpus/metadata.h"
#include "corpus/sidecars.h"
#include "corpus/string_tools.h"
#include "corpus/table.h"
#include "corpus/timed/recordings.h"
#include "corpus/timed/timed_text.h"
#include "corpus/times.h"
#include "io/encoding.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

/// The readers. Tables, manifests and Festvox prompts are all kMetadata: their content tells them apart.
enum class Reader { kAny, kMetadata, kKaldi, kMailabs, kVctk, kLibriTts, kPairs, kTimed };

Reader reader_named(const std::string& layout) {
  static const std::map<std::string, Reader> kReaders = {{"auto", Reader::kAny},
                                                         {"table", Reader::kMetadata},
                                                         {"ljspeech", Reader::kMetadata},
                                                         {"filelist", Reader::kMetadata},
                                                         {"coqui", Reader::kMetadata},
                                                         {"piper", Reader::kMetadata},
                                                         {"commonvoice", Reader::kMetadata},
                                                         {"nemo", Reader::kMetadata},
                                                         {"festvox", Reader::kMetadata},
                                                         {"kaldi", Reader::kKaldi},
                                                         {"mailabs", Reader::kMailabs},
                                                         {"vctk", Reader::kVctk},
                                                         {"libritts", Reader::kLibriTts},
                                                         {"pairs", Reader::kPairs},
                                                         {"subtitles", Reader::kTimed},
                                                         {"labels", Reader::kTimed},
                                                         {"textgrid", Reader::kTimed}};
  const auto found = kReaders.find(key_name(layout));
  if (found != kReaders.end()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(kReaders.size());
  for (const auto& entry : kReaders) names.push_back(entry.first);
  throw io::InputError(
      fmt::format("data.layout is {}; use one of {}", excerpt(layout), fmt::join(names, ", ")));
}

bool has_extension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
  return std::ranges::find(extensions, folded(file.extension().string())) != extensions.end();
}

/// Files that could list the clips. A text file named after a clip is that clip's transcript.
std::vector<fs::path> possible_lists(const fs::path& folder) {
  std::vector<fs::path> files = entries_of(folder);
  std::ranges::move(entries_of(folder / "filelists"), std::back_inserter(files));
  std::set<std::string> clips;
  for (const char* place : {".", "wavs", "wav", "clips", "audio"}) {
    for (const fs::path& file : entries_of(folder / place)) {
      if (has_audio_extension(file.string())) clips.insert(folded(file.stem().string()));
    }
  }
  const auto is_clip = [&](const std::string& stem) { return clips.contains(stem); };
  std::erase_if(files, [&](const fs::path& file) {
    return !has_extension(file, {".csv", ".tsv", ".psv", ".txt", ".list", ".json", ".jsonl"}) ||
           std::ranges::any_of(possible_stems(folded(file.filename().string())), is_clip) || !is_file(file);
  });
  // So many are transcripts whose audio is in another folder.
  constexpr std::size_t kMaxLists = 40;
  if (files.size() > kMaxLists)
    std::erase_if(files, [](const fs::path& f) { return has_extension(f, {".txt"}); });
  files.resize(std::min(files.size(), kMaxLists));
  return files;
}

class CorpusReader {
 public:
  explicit CorpusReader(const config::Recipe& recipe)
      : settings_(recipe.data),
        options_{recipe.data.columns, recipe.text.input == "phones"},
        reader_(reader_named(recipe.data.layout)) {}

  Manifest read_file(const fs::path& file) const {
    const fs::path folder = file.parent_path();
    const bool kaldi_file =
        file.filename() == "wav.scp" || (file.filename() == "text" && is_file(folder / "wav.scp"));
    if (kaldi_file && may_be(Reader::kKaldi)) return read_kaldi(folder);
    if (has_audio_extension(file.string())) {
      return read_recording(file);
    }
    if (has_extension(file, {".xlsx", ".xls", ".ods", ".numbers"})) {
      throw io::InputError(file, "this is a spreadsheet; save it as CSV (UTF-8)");
    }
    const std::string text = io::read_text_file(file, settings_.encoding, "data.encoding");
    if (auto timed = read_if_timed(text, file)) return std::move(*timed);
    Manifest manifest = parse_metadata(text, file, options_);
    if (manifest.layout == "LJSpeech" && is_folder(folder / "wav")) manifest.layout = "Piper";
    const bool in_etc = manifest.layout == "Festvox" && folder.filename() == "etc";
    find_audio(manifest, in_etc ? folder.parent_path() : folder, settings_);
    drop_times_of_cut_clips(manifest);
    return manifest;
  }

  std::optional<Manifest> read_folder(const fs::path& folder, int depth = 0) const {
    if (may_be(Reader::kKaldi) && is_file(folder / "wav.scp")) return read_kaldi(folder);
    if (may_be(Reader::kMetadata)) {
      for (const char* name : {"metadata.csv", "metadata.tsv", "metadata.txt", "metadata.jsonl",
                               "validated.tsv", "etc/txt.done.data", "txt.done.data"}) {
        if (const auto file = find_entry(folder, name); file && is_file(*file)) return read_file(*file);
      }
      if (auto manifest = read_other_lists(folder)) return manifest;
    }

    std::vector<fs::path> folders = entries_of(folder);
    const bool has_audio =
        std::ranges::any_of(folders, [](const fs::path& p) { return has_audio_extension(p.string()); });
    std::erase_if(folders, [](const fs::path& entry) { return !is_folder(entry); });
    const std::vector<std::string> files = files_below(folder);
    if (auto manifest = read_books(folder, files)) return manifest;
    // An archive unpacked into a folder of its own.
    if (folders.size() == 1 && !has_audio && depth < kMaxFolderDepth) {
      if (auto manifest = read_folder(folders[0], depth + 1)) return manifest;
    }
    if (auto manifest = read_text_per_clip(folder, files)) return manifest;
    return read_only_subtitles(folder);
  }

 private:
  bool may_be(Reader reader) const { return reader_ == Reader::kAny || reader_ == reader; }

  Manifest read_kaldi(const fs::path& folder) const {
    const auto read = [&](const char* name) {
      return io::read_text_file(folder / name, settings_.encoding, "data.encoding");
    };
    const auto read_if_there = [&](const char* name) { return is_file(folder / name) ? read(name) : ""; };
    Manifest manifest = parse_kaldi(
        {read("text"), read("wav.scp"), read_if_there("utt2spk"), read_if_there("segments")}, folder);
    find_audio(manifest, folder, settings_);
    return manifest;
  }

  std::optional<Manifest> read_if_timed(std::string_view text, const fs::path& file) const {
    // Numbers in a table's first two columns may be ids and lengths.
    if (!settings_.columns.empty() || !parse_timed_text(text, file, "any") || names_clips(file))
      return std::nullopt;
    const fs::path recording = recording_for(file, settings_);
    if (recording.empty()) {
      throw io::InputError(
          file, fmt::format("found no recording for these times; put {}.wav beside the file, or set "
                            "data.audio_dir to its folder",
                            file.stem().string()));
    }
    return parse_timed_text(text, file, recording);
  }

  Manifest read_recording(const fs::path& recording) const {
    std::vector<fs::path> files = entries_of(recording.parent_path());
    std::erase_if(files, [&](const fs::path& file) {
      return !may_be_timed(file) || std::ranges::count(possible_stems(folded(file.filename().string())),
                                                       folded(recording.stem().string())) == 0;
    });
    if (auto manifest = read_timed_files(std::move(files), recording, settings_.encoding))
      return std::move(*manifest);
    throw io::InputError(
        recording,
        "this is one recording, with no subtitles or labels of its name; give the corpus's folder or "
        "its metadata file, or make a corpus of it with `tacodca segment AUDIO TEXT -o DIR`" +
            advice_on_transcribing(recording));
  }

  /// One recording, and subtitles under another name.
  std::optional<Manifest> read_only_subtitles(const fs::path& folder) const {
    std::vector<fs::path> files = entries_of(folder);
    std::erase_if(files,
                  [](const fs::path& file) { return !has_extension(file, {".srt", ".vtt", ".textgrid"}); });
    if (files.size() != 1 || !may_be(Reader::kTimed)) return std::nullopt;
    return read_file(files[0]);
  }

  /// Whether the first column of an unreadable table is the audio's.
  bool names_clips(const fs::path& file) const {
    try {
      std::string start = io::read_file_start(file, kMaxRowBytes);
      if (io::marked_encoding(start).empty()) std::erase(start, '\0');  // The names show even in UTF-16.
      const std::string text = io::decode_text(start, file, "ISO-8859-1");
      Manifest manifest;
      for (const Record& record : split_table(text, file).records) {
        manifest.add({.audio_name = std::string(record.cell(0)), .text = "any"});
      }
      find_audio(manifest, file.parent_path(), settings_);
      return manifest.rows.size() > manifest.problems.size();
    } catch (const io::InputError&) {
      return false;
    }
  }

  /// Lists under any other name. Those that share no clip, as train and test lists do, are read together.
  std::optional<Manifest> read_other_lists(const fs::path& folder) const {
    const std::vector<fs::path> files = possible_lists(folder);
    Manifest all;
    std::vector<std::string> names;
    std::set<std::pair<std::string, double>> clips;
    bool overlap = false;
    for (const fs::path& file : files) {
      Manifest manifest;
      try {
        manifest = read_file(file);
      } catch (const io::InputError&) {
        // A README or a table of speakers need not make sense, but a list of clips must not be lost quietly.
        if (names_clips(file)) throw;
      }
      if (manifest.rows.empty() || manifest.rows.size() * 10 < manifest.problems.size()) continue;
      if (names.empty()) all.speakers_are_guessed = manifest.speakers_are_guessed;
      for (const Row& row : manifest.rows)
        overlap = overlap || clips.contains({row.audio, row.start_seconds});
      for (const Row& row : manifest.rows) clips.emplace(row.audio, row.start_seconds);
      names.push_back(file.lexically_relative(folder).string());
      all.append(std::move(manifest));
    }
    if (names.empty()) return std::nullopt;
    if (overlap) {
      throw io::InputError(folder,
                           fmt::format("several files list the same clips ({}); give one as data.path",
                                       fmt::join(names, ", ")));
    }
    all.details += fmt::format("{}from {}", all.details.empty() ? "" : "; ", fmt::join(names, ", "));
    return all;
  }

  /// M-AILABS, by_book/SEX/SPEAKER/BOOK/metadata.csv, and any other tree of such folders.
  std::optional<Manifest> read_books(const fs::path& folder, const std::vector<std::string>& files) const {
    if (!may_be(Reader::kMailabs)) return std::nullopt;
    Manifest all;
    std::size_t books = 0;
    for (const std::string& name : files) {
      if (!folded('/' + name).ends_with("/metadata.csv")) continue;
      const fs::path book = (folder / name).parent_path();
      const bool is_mailabs =
          reader_ == Reader::kMailabs || book.string().find("/by_book/") != std::string::npos;
      Manifest manifest = read_file(folder / name);
      if (std::ranges::all_of(manifest.rows, [](const Row& row) { return row.speaker.empty(); })) {
        for (Row& row : manifest.rows)
          row.speaker = (is_mailabs ? book.parent_path() : book).filename().string();
        all.speakers_are_guessed = !is_mailabs;
      }
      if (is_mailabs) manifest.layout = "M-AILABS";
      all.append(std::move(manifest));
      ++books;
    }
    if (books == 0) return std::nullopt;
    if (books == 1 && all.speakers_are_guessed) {
      for (Row& row : all.rows) row.speaker.clear();
    }
    all.details += fmt::format("; from {}", counted(books, "metadata file"));
    return all;
  }

  std::optional<Manifest> read_text_per_clip(const fs::path& folder,
                                             const std::vector<std::string>& files) const {
    const auto any_file = [&](const auto& test) { return std::ranges::any_of(files, test); };
    const bool is_vctk = any_file([](const std::string& file) { return file.starts_with("wav48"); });
    const bool is_libritts =
        any_file([](const std::string& file) { return file.ends_with(".normalized.txt"); });
    const Reader found = is_vctk ? Reader::kVctk : is_libritts ? Reader::kLibriTts : Reader::kPairs;
    const Reader reader = reader_ == Reader::kAny ? found : reader_;
    static const std::map<Reader, SidecarLayout> kLayouts = {{Reader::kVctk, SidecarLayout::kVctk},
                                                             {Reader::kLibriTts, SidecarLayout::kLibriTts},
                                                             {Reader::kPairs, SidecarLayout::kPairs},
                                                             {Reader::kTimed, SidecarLayout::kTimed}};
    if (!kLayouts.contains(reader)) return std::nullopt;
    Manifest manifest = read_sidecars(kLayouts.at(reader), folder, files, settings_);
    if (manifest.rows.empty() && manifest.problems.empty()) return std::nullopt;
    return manifest;
  }

  const config::DataSettings& settings_;
  MetadataOptions options_;
  Reader reader_;
};

/// Why each text file of a folder is no list of its clips.
std::string describe_unread_lists(const fs::path& folder, const CorpusReader& reader, bool expects_prose) {
  constexpr std::size_t kNamedLists = 3;
  std::vector<fs::path> files = possible_lists(folder);
  std::erase_if(files, is_note);
  files.resize(std::min(files.size(), kNamedLists));
  std::string reasons;
  for (const fs::path& file : files) {
    try {
      if (expects_prose && has_extension(file, {".txt"}) &&
          io::read_file_start(file, kMaxRowBytes).find_first_of("|\t") == std::string::npos)
        continue;
      const Manifest manifest = reader.read_file(file);
      const auto problem = std::ranges::find(manifest.problems, Severity::kUnusable, &Problem::severity);
      if (problem != manifest.problems.end()) throw io::InputError(file, problem->line, problem->message);
      if (manifest.rows.empty()) throw io::InputError(file, "lists no clips");
    } catch (const io::InputError& error) {
      reasons += fmt::format("\n  not read: {}", error.what());
    }
  }
  return reasons;
}

}  // namespace

Manifest read_manifest(const fs::path& path, const config::Recipe& recipe) {
  const CorpusReader reader(recipe);
  if (!recipe.data.audio_dir.empty() && !is_folder(recipe.data.audio_dir)) {
    throw io::InputError(recipe.data.audio_dir, "no such folder; check data.audio_dir");
  }
  if (is_file(path)) return reader.read_file(path);
  if (!is_folder(path)) throw io::InputError(path, "no such folder or file; check data.path");
  if (auto manifest = reader.read_folder(path)) return std::move(*manifest);

  // With one likely list, what is wrong with it says more than that nothing was found.
  std::vector<fs::path> lists = possible_lists(path);
  std::erase_if(lists, [](const fs::path& file) { return has_extension(file, {".txt"}); });
  if (lists.size() == 1 && reader_named(recipe.data.layout) == Reader::kAny)
    return reader.read_file(lists[0]);
  std::string remedy = advice_on_long_recordings(path, recipe.data.max_seconds);
  const std::string reasons = describe_unread_lists(path, reader, /*expects_prose=*/!remedy.empty());
  if (remedy.empty()) {
    remedy =
        "add a metadata.csv with rows such as \"take_1|Hello there.\", put take_1.txt beside take_1.wav, or "
        "give "
        "the metadata file as data.path";
  }
  throw io::InputError(
      path,
      fmt::format("found no transcripts{}; {}{}{}",
                  recipe.data.layout == "auto" ? "" : " for data.layout = " + excerpt(recipe.data.layout),
                  remedy, advice_on_transcribing(path), reasons));
}

}  // namespace tacodca::corpus
