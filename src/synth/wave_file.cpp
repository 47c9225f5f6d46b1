#include "synth/wave_file.h"

#include "io/file.h"
#include "io/progress.h"

namespace tacodca::synth {

void stream_mel(const audio::Spectrogram& mel, const Vocoder& vocoder, const SoundSink& sink) {
  constexpr int kFramesAtOnce = 1024;
  if (mel.frames == 0) return;
  const Vocoder::Stream stream = vocoder.stream();
  for (int first = 0; first < mel.frames; first += kFramesAtOnce)
    sink(stream.add(mel.slice(first, std::min(mel.frames, first + kFramesAtOnce))));
  sink(stream.finish());
}

void write_wav(const std::filesystem::path& path, const Spoken& spoken, const Vocoder& vocoder, int threads,
               bool show_progress) {
  if (!vocoder.is_source_filter()) {
    // Such sound may have to be turned down as a whole.
    io::write_file_atomically(path, audio::encode_wav(spoken.wave(vocoder, threads, show_progress)));
    return;
  }
  const auto hop = static_cast<std::size_t>(spoken.settings.hop_size);
  const std::string header = audio::wav_header(spoken.settings.sample_rate, spoken.frames() * hop);
  std::optional<io::ProgressBar> bar;
  if (show_progress) bar.emplace("vocoding", std::ssize(spoken.pieces));
  io::stream_file_atomically(path, [&](const io::ByteSink& write) {
    write(header);
    for (const SpokenPiece& piece : spoken.pieces) {
      stream_mel(piece.mel, vocoder,
                 [&](std::span<const float> samples) { write(audio::encode_pcm(samples)); });
      write(audio::encode_pcm(std::vector<float>(piece.pause_frames * hop)));
      if (bar) bar->advance();
    }
  });
}

}  // namespace tacodca::synth
