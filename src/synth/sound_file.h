#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "audio/encoder.h"

namespace tacodca::synth {

using SoundSink = std::function<void(std::span<const float> samples)>;

/// Encodes sound for a pipe or a socket, where a header cannot be corrected later. WAV and FLAC headers state
/// the length, so for those it buffers up to `buffer_seconds`. Only longer sound leaves its length open.
class PipeEncoder {
 public:
  PipeEncoder(audio::Format format, int sample_rate, double buffer_seconds, audio::Encoder::Append append);

  void write(std::span<const float> samples);
  void finish();

 private:
  audio::Format format_;
  int sample_rate_;
  std::size_t max_buffered_;
  audio::Encoder::Append append_;
  std::vector<float> buffered_;
  std::optional<audio::Encoder> open_ended_;
};

/// "-", and the system's names for it.
bool is_standard_output(const std::filesystem::path& path);
/// Throws std::runtime_error on a failure.
void write_standard_output(std::string_view bytes);

/// Writes the sound that `produce` hands over, in the format that the extension names. If that throws, the
/// old file stays. A pipe is written through a PipeEncoder. Throws io::InputError for another format, or for
/// one of a run's own files.
void write_sound(const std::filesystem::path& path, int sample_rate,
                 const std::function<void(const SoundSink&)>& produce, double buffer_seconds = 300);

}  // namespace tacodca::synth
