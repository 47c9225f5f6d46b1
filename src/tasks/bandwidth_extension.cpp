#include "tasks/bandwidth_extension.h"

#include "audio/mel.h"
#include "data/recording_condition.h"
#include "eval/time_warp.h"
#include "models/vocoders/source_filter_stream.h"
#include "ops/packed_matrix.h"
#include "synth/generate.h"

namespace tacodca::tasks {
namespace {

/// The last bands under a recording's edge are already weakened by the filter that made it.
constexpr int kFadingBands = 3;

/// Gives `mel` the reading's bands from `first` up, at the level of its own bands below them.
void fill_bands(audio::Spectrogram& mel, int first, const audio::Spectrogram& reading,
                std::span<const int> reading_frames) {
  const int anchor = first - kFadingBands;
  for (int frame = 0, read = 0; frame < mel.frames; ++frame) {
    read = std::max(read, reading_frames[frame]);  // A pause keeps the frame before it.
    const float gain = mel.frame(frame)[anchor] - reading.frame(read)[anchor];
    for (int band = first; band < mel.bands; ++band)
      mel.frame(frame)[band] = reading.frame(read)[band] + gain;
  }
}

void add_above(double hz, const std::vector<float>& sound, audio::Wave& wave) {
  const std::int64_t count = std::min(std::ssize(sound), std::ssize(wave.samples));
  const auto size = static_cast<std::int64_t>(std::bit_ceil(sound.size()));
  const Tensor spectrum = at::fft_rfft(at::tensor(sound), size);
  spectrum.narrow(0, 0, std::llround(hz / wave.sample_rate * static_cast<double>(size))).zero_();
  at::from_blob(wave.samples.data(), {count}).add_(at::fft_irfft(spectrum, size).narrow(0, 0, count));
}

}  // namespace

void extend_bandwidth(std::span<VocoderClip> clips, const model::Voice& voice, const data::Dataset& dataset,
                      const model::SourceFilter& source) {
  constexpr std::size_t kSpokenAtOnce = 32;
  if (!voice.recipe.model.recording_condition) return;
  const audio::MelSettings& settings = source.settings();
  const std::vector<double> corners = audio::band_corners_hz(settings);
  std::vector<VocoderClip*> narrow;
  for (VocoderClip& clip : clips) {
    const int filled = data::filled_bands(clip.mel, settings);
    if (filled < settings.bands && filled >= 2 * kFadingBands) narrow.push_back(&clip);
  }
  const synth::Generator generate(voice);
  ops::PackedWeights packed(source.matrices());
  for (std::size_t first = 0; first < narrow.size(); first += kSpokenAtOnce) {
    const std::span some = std::span(narrow).subspan(first, std::min(kSpokenAtOnce, narrow.size() - first));
    std::vector<data::Example> texts;
    for (const VocoderClip* clip : some)
      texts.push_back(
          {.tokens = clip->utterance->tokens, .conditioning = {dataset.speaker_of(*clip->utterance)}});
    const std::vector<synth::Generated> readings = generate(texts);
    for (std::size_t index = 0; index < some.size(); ++index) {
      VocoderClip& clip = *some[index];
      const audio::Spectrogram& reading = readings[index].mel;
      const int filled = data::filled_bands(clip.mel, settings);
      const std::vector<int> frames = eval::time_warp(clip.mel, reading, settings).reading_frames;
      for (audio::Spectrogram* mel : {&clip.mel, &clip.predicted_mel})
        fill_bands(*mel, filled - kFadingBands, reading, frames);
      add_above(corners[filled], model::vocode(source, clip.mel, {.postfilter = false, .packed = &packed}),
                clip.wave);
    }
  }
}

}  // namespace tacodca::tasks
