#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace tacodca::audio {

/// WAV and FLAC hold 16 bits. Vorbis and Opus are in Ogg.
enum class Format { Wav, Flac, Vorbis, Opus, Mp3 };

/// By the extension, in either case: .flac, .ogg, .opus or .mp3. Any other name is WAV.
Format format_of(const std::filesystem::path& file);

/// Encodes mono sound as it comes, under one header, and keeps under a second of it.
/// Opus and MP3 know only some sample rates; any other is resampled to the next one up, or to 48 kHz.
class Encoder {
 public:
  using Append = std::function<void(std::string_view bytes)>;
  using Overwrite = std::function<void(std::size_t offset, std::string_view bytes)>;

  /// With `overwrite`, finish() puts the length into the header. Without it, as for a pipe or a socket, the
  /// header leaves the length open. Only write() and finish() call `append` and `overwrite`, and they pass on
  /// any exception.
  Encoder(Format format, int sample_rate, Append append, Overwrite overwrite = {});
  ~Encoder();
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  /// Samples past full scale are clipped, and NaN is silence. A WAV file that states its length is refused
  /// past kMaxAudioSamples.
  void write(std::span<const float> samples);
  /// Gives the last bytes. Nothing may be written after it.
  void finish();

  class Codec;

 private:
  std::unique_ptr<Codec> codec_;
};

}  // namespace tacodca::audio
