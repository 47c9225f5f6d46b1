#include "synth/narration_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "audio/encoder.h"
#include "io/error.h"
#include "io/file.h"
#include "synth/sound_file.h"

namespace tacodca::synth {
namespace {

/// A file is open while its writer runs, so each one wraps the source, and passes on what it has written.
/// `text_of` gives the next bytes for a passage, and the last for none.
PassageSource with_text_file(PassageSource source, const std::filesystem::path& path,
                             std::function<std::string(const Passage*)> text_of) {
  if (path.empty()) return source;
  return [source = std::move(source), path, text_of = std::move(text_of)](const PassageSink& next) {
    io::stream_file_atomically(path, [&](const io::ByteSink& write) {
      source([&](std::span<const Passage> passages) {
        for (const Passage& passage : passages) write(text_of(&passage));
        next(passages);
      });
      write(text_of(nullptr));
    });
  };
}

struct DocumentSize {
  double tokens = 0;
  double break_seconds = 0;

  explicit DocumentSize(const text::Document* document) {
    if (document == nullptr) return;
    for (const text::Sentence& sentence : document->sentences) {
      tokens += static_cast<double>(sentence.piece.ids.size());
      break_seconds += sentence.break_seconds;
    }
  }

  /// About five minutes.
  bool is_short() const { return tokens > 0 && tokens + 15 * break_seconds < 4096; }
};

/// By the pace of some passages, so that hours of work do not end in this refusal.
void require_room_in_wav(const std::filesystem::path& path, const DocumentSize& size,
                         std::span<const Passage> some, const audio::MelSettings& settings) {
  constexpr double kFewestTokens = 500;
  constexpr double kMargin = 1.25;
  double tokens = 0;
  double frames = 0;
  for (const Passage& passage : some) {
    tokens += passage.piece.alignment.tokens();
    frames += passage.piece.mel.frames;
  }
  if (tokens < kFewestTokens) return;
  const double hours = size.tokens * frames / tokens / settings.frames_per_second() / 3600;
  const double most_hours = audio::kMaxAudioSamples / 3600.0 / settings.sample_rate;
  if (hours < kMargin * most_hours) return;
  throw io::InputError(
      path,
      fmt::format("this is about {:.0f} hours of speech, and a WAV file holds {:.1f}; write .flac or .opus",
                  hours, most_hours));
}

}  // namespace

void NarrationFiles::declare(io::Outputs& outputs) const {
  if (!is_standard_output(sound)) outputs.writes(sound, io::kSoundExtensions);
  outputs.writes(words, ".json .txt");
  for (const std::filesystem::path& file : {subtitles, word_srt}) outputs.writes(file, ".srt .vtt .txt");
}

void write_narration(const NarrationFiles& files, const Narrator& narrator, const PassageSource& source,
                     const text::Document* document) {
  io::Outputs checked;
  files.declare(checked);
  SubtitleWriter subtitles(subtitle_format_of(files.subtitles));
  SubtitleWriter word_srt(subtitle_format_of(files.word_srt));
  TimestampWriter words;
  std::vector<TimedMark> marks;
  PassageSource all = with_text_file(source, files.subtitles, [&](const Passage* passage) {
    return passage != nullptr ? subtitles.add(passage->cues) : "";
  });
  all = with_text_file(std::move(all), files.word_srt, [&](const Passage* passage) {
    return passage != nullptr ? word_srt.add(cue_for_each(passage->words)) : "";
  });
  all = with_text_file(std::move(all), files.words, [&](const Passage* passage) {
    if (passage == nullptr) return words.finish(marks);
    marks.insert(marks.end(), passage->marks.begin(), passage->marks.end());
    return words.add(passage->words);
  });
  if (files.sound.empty()) {
    all([](std::span<const Passage>) {});
    return;
  }

  const DocumentSize size(document);
  const audio::MelSettings& settings = narrator.form().settings;
  const bool is_wav = audio::format_of(files.sound) == audio::Format::Wav;
  // Only the source-filter vocoder stays within full scale by itself.
  const Holding holding = size.is_short()                                    ? Holding::kInMemory
                          : is_wav && !narrator.vocoder().is_source_filter() ? Holding::kOnDisk
                                                                             : Holding::kNone;
  bool is_judged = !is_wav || is_standard_output(files.sound);
  write_sound(files.sound, settings.sample_rate, holding, [&](const SoundSink& sink) {
    all([&](std::span<const Passage> passages) {
      if (!std::exchange(is_judged, true)) require_room_in_wav(files.sound, size, passages, settings);
      narrator.play(passages, sink);
    });
  });
}

}  // namespace tacodca::synth
