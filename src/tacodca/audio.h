#pragma once

// Reads and writes sound, and turns it into log-mel spectrograms and back. Link tacodca::audio, which needs
// no LibTorch. Bad files and settings throw std::invalid_argument, whose message names the file or the field.
//
//     const MelSettings settings = mel_preset("hifigan").value();
//     const Wave wave = resample(read_audio("take.flac"), settings.sample_rate);
//     const Spectrogram mel = MelExtractor(settings)(wave.samples);
//     const std::string wav_file = encode_wav(griffin_lim(mel, settings));

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::audio {

/// Mono sound. Full scale is 1.
struct Wave {
  int sample_rate = 0;
  std::vector<float> samples;

  double seconds() const { return static_cast<double>(samples.size()) / sample_rate; }
};

/// Decodes WAV, FLAC, Ogg, MP3, M4A, WebM or a video's sound track, and mixes it to mono. The content decides
/// the format, not the name. A file that is cut off or damaged is refused.
Wave read_audio(const std::filesystem::path& path);

/// The bytes of a 16-bit WAV file. Sound above full scale is turned down as a whole; NaN and infinity become
/// silence.
std::string encode_wav(const Wave& wave);

/// The same sound at another rate (soxr's HQ filter, as in librosa), with its length rounded up.
Wave resample(Wave wave, int sample_rate);

/// The fundamental frequency of a frame.
struct Pitch {
  float hz = 0;       ///< 0 if it is not known. An unvoiced frame takes that of the voiced ones around it.
  float voicing = 0;  ///< From 0, unvoiced, to 1.

  bool operator==(const Pitch&) const = default;
};

/// A spectrogram, stored one frame after another.
struct Spectrogram {
  int frames = 0;
  int bands = 0;
  std::vector<float> values;  ///< [frames, bands]
  std::vector<Pitch> pitch;   ///< [frames] from a voice that predicts it, for its vocoder; otherwise empty.

  Spectrogram() = default;
  Spectrogram(int frame_count, int band_count)
      : frames(frame_count), bands(band_count), values(static_cast<std::size_t>(frame_count) * band_count) {}

  /// Adds the frames of `more` at the end.
  void append(const Spectrogram& more) {
    if (!more.pitch.empty()) pitch.resize(frames);
    pitch.insert(pitch.end(), more.pitch.begin(), more.pitch.end());
    bands = more.bands;
    frames += more.frames;
    values.insert(values.end(), more.values.begin(), more.values.end());
  }
  /// A copy of the frames [first, end).
  Spectrogram slice(int first, int end) const {
    Spectrogram part(end - first, bands);
    part.values.assign(frame(first), frame(end));
    for (int index = first; index < end && !pitch.empty(); ++index) part.pitch.push_back(pitch_at(index));
    return part;
  }
  /// The pitch of one frame, which may be unknown.
  Pitch pitch_at(int index) const { return index < static_cast<int>(pitch.size()) ? pitch[index] : Pitch{}; }

  /// The `bands` values of one frame.
  float* frame(int index) { return values.data() + static_cast<std::size_t>(index) * bands; }
  const float* frame(int index) const { return values.data() + static_cast<std::size_t>(index) * bands; }
};

/// How samples become a log-mel spectrogram: STFT magnitudes under a Hann window, summed in triangles on
/// Slaney's mel scale. Sizes are in samples. The defaults are the "tacotron2" preset.
struct MelSettings {
  int sample_rate = 22050;
  int fft_size = 1024;
  int window_size = 1024;
  int hop_size = 256;
  int bands = 80;
  double min_hz = 0;
  double max_hz = 8000;
  /// Each end is padded by reflection: fft_size / 2 samples if centred, otherwise (fft_size - hop_size) / 2.
  bool centered = true;
  bool log10 = false;       ///< False takes the natural logarithm.
  double log_floor = 1e-5;  ///< Smaller values are raised to this before the logarithm.

  double frames_per_second() const { return static_cast<double>(sample_rate) / hop_size; }
  /// What turns a log-mel into a natural logarithm.
  double nepers_per_unit() const { return log10 ? std::numbers::ln10 : 1; }
  bool operator==(const MelSettings&) const = default;
};

/// The settings that "tacotron2", "hifigan" or "speecht5" models expect; nothing for any other name.
std::optional<MelSettings> mel_preset(std::string_view name);

/// Turns samples into a log-mel spectrogram. One extractor can serve many threads at once.
class MelExtractor {
 public:
  explicit MelExtractor(const MelSettings& settings);

  /// `samples` must be at the settings' rate. Gives samples / hop_size frames, and one more if centred.
  Spectrogram operator()(std::span<const float> samples) const;
  const MelSettings& settings() const { return settings_; }

 private:
  struct Transforms;

  MelSettings settings_;
  std::shared_ptr<const Transforms> transforms_;
};

struct GriffinLimOptions {
  int iterations = 60;
  std::uint64_t seed = 0;  ///< Seeds the random phases that the iterations start from.
};

/// Finds sound whose log-mel is close to the one given, by fast Griffin-Lim (with momentum).
/// Returns frames * hop_size samples, which are finite whatever the input holds.
Wave griffin_lim(const Spectrogram& log_mel, const MelSettings& settings,
                 const GriffinLimOptions& options = {});

}  // namespace tacodca::audio
