#include "corpus/segment/segment.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "corpus/files.h"
#include "corpus/segment/clips.h"
#include "corpus/string_tools.h"
#include "io/error.h"
#include "io/outputs.h"
#include "io/parallel.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

constexpr double kMinSoundSeconds = 30;

/// So that chapter 2 comes before chapter 10.
std::string with_padded_numbers(const fs::path& file) {
  constexpr std::size_t kDigits = 12;
  std::string key;
  std::string number;
  for (const char c : folded(file.filename().string())) {
    if (text::is_digit(c)) {
      number += c;
      continue;
    }
    if (!number.empty()) key += fmt::format("{:0>{}}", std::exchange(number, {}), kDigits);
    key += c;
  }
  return key;
}

std::vector<fs::path> recordings_in(const fs::path& audio) {
  if (!is_folder(audio)) return {audio};
  std::vector<fs::path> files = entries_of(audio);
  std::erase_if(files, [](const fs::path& file) { return !has_audio_extension(file.string()); });
  if (files.empty())
    throw io::InputError(audio,
                         "holds no recordings; give a WAV, FLAC, Ogg or MP3 file, or a folder of them");
  std::ranges::stable_sort(files, {}, with_padded_numbers);
  return files;
}

/// Letters, digits and little else, since it stands in a table and names a file.
std::string clip_id(const fs::path& recording, double start_seconds) {
  constexpr std::size_t kLongestStem = 40;
  std::u32string stem = text::to_utf32(recording.stem().string()).substr(0, kLongestStem);
  std::ranges::replace_if(stem, [](char32_t c) { return !text::is_word_character(c) && c != '-'; }, U'_');
  return fmt::format("{}-{:08.0f}", text::to_utf8(stem), start_seconds * 1000);
}

void list_unused_sound(std::span<const Phrase> phrases, std::span<const Match> matches,
                       const std::vector<bool>& is_kept, const std::vector<bool>& is_word_kept,
                       std::span<const fs::path> recordings, Segmentation& result) {
  bool may_extend = false;
  for (std::size_t index = 0; index < phrases.size(); ++index) {
    const Phrase& phrase = phrases[index];
    const Match& match = matches[index];
    if (match.is_found && !match.has_words()) continue;  // A breath.
    result.sound_seconds += phrase.seconds();
    if (is_kept[index]) {
      result.kept_seconds += phrase.seconds();
      may_extend = false;
      continue;
    }
    const char* reason = !match.is_found                  ? "not in the text"
                         : is_word_kept[match.first_word] ? "said again"
                                                          : "no sure cut or fit";
    const fs::path& audio = recordings[phrase.recording];
    if (!may_extend || result.unused_sound.back().reason != reason ||
        result.unused_sound.back().span.audio != audio)
      result.unused_sound.push_back({{audio, phrase.before.end}, reason});
    result.unused_sound.back().span.end = phrase.after.start;
    may_extend = true;
  }
}

void list_unused_text(const Script& script, const std::vector<bool>& is_kept, Segmentation& result) {
  for (std::size_t first = 0, end = 0; first < script.size(); first = end + 1) {
    for (end = first; end < script.size() && !is_kept[end];) ++end;
    if (end > first)
      result.unused_text.push_back(
          {script[first].line, text_of(std::span(script).subspan(first, end - first))});
  }
}

}  // namespace

Segmentation find_segments(const fs::path& audio, const fs::path& text, const SegmentOptions& options) {
  const auto [script, unspeakable_lines] = read_script_file(text, options.encoding, options.language);
  if (script.empty()) throw io::InputError(text, "has no words");
  const std::vector<fs::path> recordings = recordings_in(audio);
  std::ranges::for_each(recordings, io::require_not_output);
  std::vector<std::vector<Phrase>> of_recording(recordings.size());
  io::parallel_for(recordings.size(), options.threads, [&](std::size_t index) {
    of_recording[index] = read_phrases(recordings[index], static_cast<int>(index));
  });
  std::vector<Phrase> phrases;
  for (std::vector<Phrase>& some : of_recording) std::ranges::move(some, std::back_inserter(phrases));

  const double seconds = static_cast<double>(count_frames(phrases)) / kPhraseFramesPerSecond;
  if (seconds < kMinSoundSeconds) {
    throw io::InputError(
        audio,
        fmt::format(
            "has {:.0f} s of speech with pauses in it, and the voice cannot be learnt from under {:g} s; "
            "give all the recordings as one folder, or mark the sentences with labels",
            seconds, kMinSoundSeconds));
  }
  const std::vector<Match> matches = align_script(phrases, script, options.threads);
  const std::vector<ChosenClip> clips =
      matches.empty() ? std::vector<ChosenClip>() : choose_clips(phrases, matches, script);
  if (clips.empty()) {
    throw io::InputError(
        text, fmt::format("no passage of it fits {} better than its words in a random order do; check that "
                          "this is the text that was read, and that no music lies under the voice",
                          audio.string()));
  }

  Segmentation result{.unused_text = unspeakable_lines};
  std::vector<bool> is_phrase_kept(phrases.size());
  std::vector<bool> is_word_kept(script.size());
  std::set<std::string> ids;
  for (const ChosenClip& clip : clips) {
    const fs::path& recording = recordings[phrases[clip.first_phrase].recording];
    std::string id = clip_id(recording, clip.start_seconds);
    while (!ids.insert(id).second) id += '_';
    result.segments.push_back(
        {std::move(id),
         {recording, clip.start_seconds, clip.end_seconds},
         text_of(std::span(script).subspan(clip.first_word, clip.end_word - clip.first_word)),
         script[clip.first_word].line,
         clip.score,
         clip.misfit_frames});
    std::fill(is_phrase_kept.begin() + clip.first_phrase, is_phrase_kept.begin() + clip.end_phrase, true);
    std::fill(is_word_kept.begin() + clip.first_word, is_word_kept.begin() + clip.end_word, true);
  }
  list_unused_sound(phrases, matches, is_phrase_kept, is_word_kept, recordings, result);
  list_unused_text(script, is_word_kept, result);
  std::ranges::stable_sort(result.unused_text, {}, &UnusedText::line);
  return result;
}

}  // namespace tacodca::corpus
