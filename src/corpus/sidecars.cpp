#include "corpus/sidecars.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "corpus/timed/recordings.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

struct Pair {
  std::string audio;
  std::string transcript;
  std::size_t transcript_rank = 0;
  std::vector<fs::path> maybe_timed;
};

/// In order of preference.
std::vector<std::string_view> transcript_endings(SidecarLayout layout) {
  if (layout == SidecarLayout::kLibriTts) return {".normalized.txt", ".original.txt"};
  return {".txt", ".lab"};
}

/// What a clip and its transcript share: the path without its ending, and without the folder names that
/// keep sound and text apart, as in wav48/p901/p901_001 and txt/p901/p901_001.
std::string pairing_key(std::string_view path_without_ending) {
  static const std::set<std::string, std::less<>> kKinds = {"audio",
                                                            "clips",
                                                            "lab",
                                                            "text",
                                                            "texts",
                                                            "transcripts",
                                                            "transcriptions",
                                                            "txt",
                                                            "txts",
                                                            "wav",
                                                            "wavs",
                                                            "wav48",
                                                            "wav48_silence_trimmed",
                                                            "labels",
                                                            "srt",
                                                            "subs",
                                                            "subtitles",
                                                            "textgrid",
                                                            "textgrids",
                                                            "vtt"};
  const fs::path path(folded(path_without_ending));
  fs::path key;
  for (const fs::path& folder : path.parent_path()) {
    if (!kKinds.contains(folder.string())) key /= folder;
  }
  return (key / path.filename()).string();
}

std::map<std::string, Pair> pair_files(SidecarLayout layout, const std::vector<std::string>& files) {
  const std::vector<std::string_view> endings = transcript_endings(layout);
  std::map<std::string, Pair> pairs;
  for (const std::string& file : files) {
    if (has_audio_extension(file)) {
      std::string_view stem = without_audio_extension(file);
      if (layout == SidecarLayout::kVctk && (stem.ends_with("_mic1") || stem.ends_with("_mic2"))) {
        stem.remove_suffix(5);
      }
      // The files are sorted, so the first microphone wins.
      Pair& pair = pairs[pairing_key(stem)];
      if (pair.audio.empty() || audio_rank(file) < audio_rank(pair.audio)) pair.audio = file;
      continue;
    }
    for (std::size_t rank = 0; rank < endings.size(); ++rank) {
      if (!folded(file).ends_with(endings[rank])) continue;
      Pair& pair = pairs[pairing_key(std::string_view(file).substr(0, file.size() - endings[rank].size()))];
      if (pair.transcript.empty() || rank < pair.transcript_rank) pair = {pair.audio, file, rank};
    }
  }
  if (layout != SidecarLayout::kPairs && layout != SidecarLayout::kTimed) return pairs;
  for (const std::string& file : files) {
    if (!may_be_timed(file)) continue;
    for (const std::string& stem : possible_stems(file)) {
      const auto pair = pairs.find(pairing_key(stem));
      if (pair == pairs.end() || pair->second.audio.empty()) continue;
      pair->second.maybe_timed.emplace_back(file);
      break;
    }
  }
  return pairs;
}

std::string speaker_of(SidecarLayout layout, const fs::path& key, const std::string& id) {
  if (layout == SidecarLayout::kVctk || layout == SidecarLayout::kLibriTts) return id.substr(0, id.find('_'));
  return key.has_parent_path() ? key.begin()->string() : "";
}

void add_pair(Row row, std::string_view encoding, Manifest& manifest) {
  try {
    const std::string text =
        io::decode_text(io::read_file(row.file, kMaxRowBytes), row.file, encoding, "data.encoding");
    for (const Line& line : filled_lines(text)) (row.text += line.text) += ' ';
  } catch (const io::EncodingError&) {
    throw;  // Leaving out such rows would leave out every word with an accent.
  } catch (const io::InputError& error) {
    manifest.reject(row, "no_text", fmt::format("the transcript cannot be read: {}", error.what()));
    return;
  }
  manifest.add(std::move(row));
}

std::optional<Manifest> read_timed_pair(SidecarLayout layout, const fs::path& root, const Pair& pair,
                                        const config::DataSettings& settings) {
  if (pair.maybe_timed.empty()) return std::nullopt;
  std::vector<fs::path> files;
  // Aligners and recognisers leave their times beside clips that need no cutting.
  const bool is_a_clip =
      layout == SidecarLayout::kPairs && !pair.transcript.empty() &&
      (pair.maybe_timed.size() == 1 || stated_seconds(root / pair.audio) <= settings.max_seconds);
  for (const fs::path& file : pair.maybe_timed) {
    if (!is_a_clip || file == pair.transcript) files.push_back(root / file);
  }
  try {
    return read_timed_files(std::move(files), root / pair.audio, settings.encoding);
  } catch (const io::EncodingError&) {
    throw;
  } catch (const io::InputError& error) {
    Manifest manifest;
    manifest.reject({root / pair.maybe_timed[0], 1}, "no_text",
                    fmt::format("the transcript cannot be read: {}", error.what()));
    return manifest;
  }
}

}  // namespace

Manifest read_sidecars(SidecarLayout layout, const fs::path& root, const std::vector<std::string>& files,
                       const config::DataSettings& settings) {
  Manifest manifest{
      .details = "a text file for each clip",
      .speakers_are_guessed = layout == SidecarLayout::kPairs || layout == SidecarLayout::kTimed};
  manifest.layout = layout == SidecarLayout::kVctk       ? "VCTK"
                    : layout == SidecarLayout::kLibriTts ? "LibriTTS"
                                                         : "pairs";
  std::map<std::string, Pair> pairs = pair_files(layout, files);
  for (auto entry = pairs.begin(); entry != pairs.end();) {
    std::optional<Manifest> timed = read_timed_pair(layout, root, entry->second, settings);
    if (!timed) {
      ++entry;
      continue;
    }
    for (Row& row : timed->rows) {
      if (!row.speaker.empty() && !timed->speakers_are_guessed) manifest.speakers_are_guessed = false;
      if (row.speaker.empty()) row.speaker = speaker_of(layout, entry->first, "");
    }
    if (manifest.rows.empty() && !timed->rows.empty()) manifest.layout.clear();
    manifest.append(std::move(*timed));
    entry = pairs.erase(entry);
  }

  // A text file counts as a lost transcript only among others; a README does not.
  std::set<fs::path> transcript_folders;
  for (const auto& [key, pair] : pairs) {
    if (!pair.audio.empty() && !pair.transcript.empty())
      transcript_folders.insert(fs::path(pair.transcript).parent_path());
  }
  if (transcript_folders.empty() && manifest.rows.empty()) return manifest;

  for (const auto& [key, pair] : pairs) {
    const fs::path transcript = pair.transcript;
    if (transcript.empty()) {
      if (is_video(pair.audio)) continue;  // Such as the one that the clips were cut from.
      manifest.reject(
          {.file = root / pair.audio, .speaker = speaker_of(layout, key, fs::path(pair.audio).stem())},
          "no_text",
          fmt::format("no transcript (looked for {}{})", fs::path(key).filename().string(),
                      transcript_endings(layout)[0]));
    } else if (!pair.audio.empty()) {
      Row row{.file = root / transcript, .line = 1, .audio_name = pair.audio, .audio = root / pair.audio};
      const std::string name = transcript.filename().string();
      row.id = name.substr(0, name.size() - transcript_endings(layout)[pair.transcript_rank].size());
      row.speaker = speaker_of(layout, key, row.id);
      add_pair(std::move(row), settings.encoding, manifest);
    } else if (transcript_folders.contains(transcript.parent_path()) && !is_note(transcript)) {
      manifest.reject(
          {.file = root / transcript, .line = 1, .speaker = speaker_of(layout, key, transcript.stem())},
          "missing_audio", fmt::format("no audio for {}", excerpt(transcript.stem().string())));
    }
  }
  return manifest;
}

}  // namespace tacodca::corpus
