#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "audio/wave.h"

namespace tacodca::audio {

/// The file ends early or is damaged. SoundReader throws this in place of the end.
class TruncatedAudio : public AudioError {
 public:
  TruncatedAudio(const std::filesystem::path& file, double decoded_seconds);
};

/// Decodes a recording to mono a block at a time, so that hours of it need little memory.
/// Files that were joined end to end, as `cat` does, are one recording at the sample rate of the first.
/// Every member throws AudioError, whose message starts with the file's name unless that is empty.
class SoundReader {
 public:
  /// The file must be seekable, so not a pipe.
  explicit SoundReader(const std::filesystem::path& file);
  /// `bytes` must outlive the reader.
  SoundReader(std::string_view bytes, const std::filesystem::path& name_for_errors);
  ~SoundReader();
  SoundReader(const SoundReader&) = delete;
  SoundReader& operator=(const SoundReader&) = delete;

  int sample_rate() const;
  /// The samples in each channel, if a header gives their exact number.
  std::optional<std::int64_t> stated_samples() const;

  /// The next samples, valid until the next call; empty at the end.
  /// Channels are averaged, but a pair in opposite phase, which would cancel, is subtracted.
  std::span<const float> read();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace tacodca::audio
