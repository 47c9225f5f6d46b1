#include "synth/narration_files.h"

#include <fmt/format.h>

#include "audio/wave.h"
#include "io/error.h"
#include "io/file.h"
#include "io/npy.h"
#include "synth/arrays.h"
#include "synth/pictures.h"
#include "synth/sound_file.h"
#include "synth/subtitles.h"
#include "synth/timestamps.h"

namespace tacodca::synth {
namespace {

using ChunkSink = std::function<void(const Chunk&)>;
/// Hands a text's chunks to a sink, in order. A file is open only while its writer runs, so the functions
/// below each wrap a source, and pass on the chunks that they have written.
using ChunkSource = std::function<void(const ChunkSink&)>;

/// `text_of` gives the next bytes for a chunk, and the last bytes for null.
ChunkSource with_text_file(ChunkSource source, const std::filesystem::path& path,
                           std::function<std::string(const Chunk*)> text_of) {
  if (path.empty()) return source;
  return [source = std::move(source), path, text_of = std::move(text_of)](const ChunkSink& next) {
    io::stream_file_atomically(path, [&](const io::ByteSink& write) {
      source([&](const Chunk& chunk) {
        write(text_of(&chunk));
        next(chunk);
      });
      write(text_of(nullptr));
    });
  };
}

/// Estimates a text's length from the pace of its first sentences, so that hours of work do not end in the
/// refusal of a WAV file that is too long.
class WavLengthGuard {
 public:
  void check(const std::filesystem::path& path, const SpokenSentence& sentence, const Narrator& narrator) {
    constexpr double kEnoughTokens = 500;
    constexpr double kMargin = 1.25;
    if (tokens_ >= kEnoughTokens) return;
    tokens_ += static_cast<double>(sentence.tokens.size());
    seconds_ += sentence.end - sentence.start;
    const double hours = static_cast<double>(narrator.tokens_left()) * seconds_ / tokens_ / 3600;
    const double max_hours = audio::kMaxAudioSamples / 3600.0 / narrator.synthesizer().settings().sample_rate;
    if (tokens_ < kEnoughTokens || hours < kMargin * max_hours) return;
    throw io::InputError(
        path,
        fmt::format("this is about {:.0f} hours of speech, and a WAV file holds {:.1f}; write .flac or .opus",
                    hours, max_hours));
  }

 private:
  double tokens_ = 0;
  double seconds_ = 0;
};

ChunkSource with_sound_file(ChunkSource source, const std::filesystem::path& path, const Narrator& narrator) {
  if (path.empty()) return source;
  return [source = std::move(source), path, &narrator](const ChunkSink& next) {
    const bool has_limit = audio::format_of(path) == audio::Format::Wav && !is_standard_output(path);
    WavLengthGuard guard;
    write_sound(path, narrator.synthesizer().settings().sample_rate, [&](const SoundSink& write) {
      source([&](const Chunk& chunk) {
        if (has_limit && chunk.sentence && !chunk.last) guard.check(path, *chunk.sentence, narrator);
        write(chunk.samples);
        next(chunk);
      });
    });
  };
}

/// The files that can be written only at the end.
void write_arrays(const NarrationFiles& files, const ChunkSource& source, const Synthesizer& synthesizer) {
  const audio::MelSettings& settings = synthesizer.settings();
  MelWriter mel;
  AttentionWriter attention(files.attention);
  std::vector<float> stops;
  std::vector<float> pitch;
  std::vector<float> untracked;  // The sound since the end of the last sentence.
  const auto track_pitch = [&] {
    const int frames = static_cast<int>(untracked.size()) / settings.hop_size;
    if (frames == 0) return;
    std::ranges::copy(pitch_of_frames({settings.sample_rate, std::exchange(untracked, {})}, frames, settings),
                      std::back_inserter(pitch));
  };
  SpeechPicture picture(settings);
  source([&](const Chunk& chunk) {
    if (!files.mel.empty()) mel.add(chunk.mel);
    if (!files.plot.empty()) picture.add(chunk);
    if (!files.f0.empty()) untracked.insert(untracked.end(), chunk.samples.begin(), chunk.samples.end());
    if (!chunk.sentence) return;
    if (!files.attention.empty()) attention.add(*chunk.sentence);
    if (!files.stop.empty()) std::ranges::copy(chunk.sentence->stop_probabilities, std::back_inserter(stops));
    track_pitch();
  });
  track_pitch();
  if (!files.mel.empty()) mel.write(files.mel);
  if (!files.attention.empty()) attention.write();
  if (!files.stop.empty()) io::write_npy(files.stop, stops, {std::ssize(stops)});
  if (!files.f0.empty()) io::write_npy(files.f0, pitch, {std::ssize(pitch)});
  if (!files.plot.empty()) picture.write(files.plot);
}

}  // namespace

void declare_files(io::Outputs& outputs, const NarrationFiles& files) {
  if (!is_standard_output(files.sound)) outputs.writes(files.sound, io::kSoundExtensions);
  outputs.writes(files.words, ".json .txt");
  for (const auto& file : {files.subtitles, files.word_srt}) outputs.writes(file, ".srt .vtt .txt");
  for (const auto& file : {files.mel, files.attention, files.stop, files.f0}) outputs.writes(file, ".npy");
  outputs.writes(files.plot, ".png");
}

void spare_work(SpeakOptions& options, const NarrationFiles& files) {
  options.sound = !files.sound.empty() || !files.f0.empty();
  options.timed = !files.subtitles.empty() || !files.words.empty() || !files.word_srt.empty();
}

void write_narration(const NarrationFiles& files, Narrator& narrator, const ChunkSink& on_chunk) {
  io::Outputs checked;
  declare_files(checked, files);
  ChunkSource source = [&](const ChunkSink& sink) {
    for (std::optional<Chunk> chunk = narrator.next(); chunk; chunk = narrator.next()) {
      sink(*chunk);
      if (on_chunk) on_chunk(*chunk);
      if (chunk->last) return;
    }
  };
  SubtitleWriter subtitles(subtitle_format_of(files.subtitles));
  source = with_text_file(std::move(source), files.subtitles, [&](const Chunk* chunk) {
    return chunk != nullptr ? subtitles.add(chunk->cues) : "";
  });
  SubtitleWriter word_srt(subtitle_format_of(files.word_srt));
  source = with_text_file(std::move(source), files.word_srt, [&](const Chunk* chunk) {
    return chunk != nullptr ? word_srt.add(cue_for_each(chunk->words)) : "";
  });
  TimestampWriter times;
  source = with_text_file(std::move(source), files.words, [&](const Chunk* chunk) {
    return chunk != nullptr ? times.add(chunk->words, chunk->marks) : times.finish();
  });
  write_arrays(files, with_sound_file(std::move(source), files.sound, narrator), narrator.synthesizer());
}

}  // namespace tacodca::synth
