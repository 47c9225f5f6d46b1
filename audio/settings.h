#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace tacodca::audio {

/// How samples become a log-mel spectrogram. The defaults are the "tacotron2" preset.
struct MelSettings {
  int sample_rate = 22050;
  int fft_size = 1024;
  int window_size = 1024;
  int hop_size = 256;
  int bands = 80;
  double min_hz = 0;
  double max_hz = 8000;
  bool centered = true;  ///< Reflect fft_size / 2 at each end; otherwise (fft_size - hop_size) / 2.
  bool log10 = false;    ///< Otherwise the natural logarithm.
  double log_floor = 1e-5;

  double frames_per_second() const { return static_cast<double>(sample_rate) / hop_size; }
  bool operator==(const MelSettings&) const = default;
};

/// What is done to a recording before its mel is taken for training.
struct CleanupSettings {
  bool trim = true;
  double trim_db = 40;       ///< Sound this far under the clip's speech level counts as silence.
  double trim_keep_ms = 50;  ///< Silence kept at each end.
  double loudness_lufs = 0;  ///< Target loudness; 0 leaves the level alone.
  double high_pass_hz = 0;   ///< 0 leaves rumble in.
  bool denoise = false;      ///< Takes out hum and steady noise.
  bool trim_to_words = false;
  double piece_seconds = 0;  ///< With trim_to_words, a longer clip is cut at a pause; 0 means no limit.

  bool operator==(const CleanupSettings&) const = default;
};

std::optional<MelSettings> mel_preset(std::string_view name);
std::vector<std::string_view> mel_preset_names();

}  // namespace tacodca::audio
