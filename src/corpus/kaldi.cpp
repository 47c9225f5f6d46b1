#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "corpus/metadata.h"
#include "corpus/string_tools.h"
#include "corpus/times.h"

namespace tacodca::corpus {
namespace {

/// One Kaldi file: a key, then the rest of the line.
class KeyedFile {
 public:
  KeyedFile(std::string_view text, std::filesystem::path file, Manifest& manifest) : file_(std::move(file)) {
    for (Line line : filled_lines(text)) {
      const std::string_view key = take_word(line.text);
      const auto [first, is_new] = entries_.emplace(key, line);
      if (!is_new && first->second.text != line.text) {
        manifest.problems.push_back(warning(place(line), "duplicate",
                                            fmt::format("{} is already on line {}, which is the one used",
                                                        excerpt(key), first->second.number)));
      }
    }
  }

  const Line* find(std::string_view key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : &found->second;
  }
  Row place(const Line& line) const { return {file_, line.number}; }
  const std::unordered_map<std::string_view, Line>& entries() const { return entries_; }

 private:
  std::filesystem::path file_;
  std::unordered_map<std::string_view, Line> entries_;
};

/// Reads "START END" into the row. Kaldi writes -1 for the recording's end.
bool read_times(std::string_view times, Row& row) {
  const std::optional<double> start = parse_time(take_word(times));
  const std::string_view last = take_word(times);
  const std::optional<double> end = parse_number(last) == -1 ? -1 : parse_time(last);
  if (!start || !end || (*end <= *start && *end != -1)) return false;
  row.start_seconds = *start;
  row.end_seconds = std::max(*end, 0.0);
  return true;
}

}  // namespace

Manifest parse_kaldi(const KaldiFiles& files, const std::filesystem::path& folder) {
  Manifest manifest{.layout = "Kaldi"};
  const KeyedFile recordings(files.wav_scp, folder / "wav.scp", manifest);
  const KeyedFile speakers(files.utt2spk, folder / "utt2spk", manifest);
  const KeyedFile segments(files.segments, folder / "segments", manifest);
  const bool has_segments = !segments.entries().empty();
  manifest.details = has_segments ? "text, wav.scp and segments" : "text and wav.scp";

  std::unordered_set<std::string_view> transcribed;
  for (Line line : filled_lines(files.text)) {
    const std::string_view id = take_word(line.text);
    transcribed.insert(id);
    Row row{
        .file = folder / "text", .line = line.number, .text = std::string(line.text), .id = std::string(id)};
    if (const Line* speaker = speakers.find(id)) row.speaker = speaker->text;

    std::string_view recording_id = id;
    if (has_segments) {
      const Line* segment = segments.find(id);
      if (segment == nullptr) {
        manifest.reject(row, "missing_audio", fmt::format("{} has no line in segments", excerpt(id)));
        continue;
      }
      std::string_view fields = segment->text;
      recording_id = take_word(fields);
      if (!read_times(fields, row)) {
        manifest.reject(
            segments.place(*segment), "bad_segment",
            fmt::format("expected RECORDING START END after {}, with the end after the start, not {}",
                        excerpt(id), excerpt(segment->text)));
        continue;
      }
    }
    const Line* recording = recordings.find(recording_id);
    if (recording == nullptr) {
      manifest.reject(row, "missing_audio", fmt::format("{} has no line in wav.scp", excerpt(recording_id)));
    } else if (recording->text.ends_with('|')) {
      manifest.reject(
          recordings.place(*recording), "command",
          fmt::format("the audio of {} is a command, and commands are never run; write the file's "
                      "path instead (FLAC, Ogg and MP3 need no conversion)",
                      excerpt(id)));
    } else {
      row.audio_name = recording->text;
      manifest.add(std::move(row));
    }
  }

  const KeyedFile& utterances = has_segments ? segments : recordings;
  for (const auto& [id, line] : utterances.entries()) {
    if (transcribed.contains(id)) continue;
    manifest.reject(utterances.place(line), "no_text", fmt::format("{} has no line in text", excerpt(id)));
  }
  // Kaldi's way to say that the speakers are unknown.
  if (std::ranges::all_of(manifest.rows, [](const Row& row) { return row.speaker == row.id; })) {
    for (Row& row : manifest.rows) row.speaker.clear();
  }
  return manifest;
}

}  // namespace tacodca::corpus
