#pragma once

// NumPy files of what was spoken.

#include <cstdio>
#include <filesystem>
#include <memory>
#include <vector>

#include "tacodca/synth.h"

namespace tacodca::synth {

/// Collects a mel for a file of [bands, frames], as vocoders take it. No row of that is whole before the end,
/// so a long mel waits in a temporary file.
class MelWriter {
 public:
  void add(const audio::Spectrogram& more);
  void write(const std::filesystem::path& path);

 private:
  static constexpr int kBlockFrames = 4096;

  audio::Spectrogram held_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> blocks_{nullptr, std::fclose};  // Each is [bands, frames].
  std::int64_t block_count_ = 0;
};

void write_mel(const std::filesystem::path& path, const audio::Spectrogram& mel);

/// Collects sentences' attention for one file of [decoder steps, tokens], with each on the diagonal.
class AttentionWriter {
 public:
  explicit AttentionWriter(std::filesystem::path path) : path_(std::move(path)) {}

  /// Throws io::InputError once the file would pass 2 GiB.
  void add(const SpokenSentence& sentence);
  void write() const;

 private:
  std::filesystem::path path_;
  std::vector<AttentionWeight> weights_;
  int steps_ = 0;
  int tokens_ = 0;
};

/// The pitch at each of so many frames of a sound, in hertz, or 0 where it is not voiced.
std::vector<float> pitch_of_frames(audio::Wave wave, int frames, const audio::MelSettings& settings);

/// Writes, as JSON, all that a vocoder must agree with to take these mels.
void write_mel_settings(const std::filesystem::path& path, const audio::MelSettings& settings, int r);

}  // namespace tacodca::synth
