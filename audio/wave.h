#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tacodca/audio.h"

namespace tacodca::audio {

inline constexpr int kMinSampleRate = 1000;
inline constexpr int kMaxSampleRate = 768000;
/// The most samples in a channel: 6.2 hours at 48 kHz, so that a whole recording session can be cut into
/// segments.
inline constexpr std::size_t kMaxAudioSamples = std::size_t{1} << 30;
inline constexpr std::size_t kMaxAudioFileBytes = std::size_t{4} << 30;

/// Why a file gave no sound.
class AudioError : public std::invalid_argument {
 public:
  enum class Kind { Unreadable, Empty, NonFinite, TooLong };

  AudioError(Kind kind, const std::string& message) : std::invalid_argument(message), kind_(kind) {}
  AudioError(Kind kind, const std::filesystem::path& file, const std::string& message)
      : AudioError(kind, file.empty() ? message : file.string() + ": " + message) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

struct DecodedAudio {
  Wave wave;
  bool truncated = false;  ///< The file ends early or is damaged; `wave` has what could be read.
  /// Some files hold floats at an integer's scale, such as 32768; the samples were divided by this.
  double full_scale = 1;
};

/// Decodes WAV, FLAC, Ogg, MP3, M4A, WebM, a video's sound and more, known by content, and mixes it to mono.
/// Throws AudioError; its message starts with `name_for_errors` unless that is empty.
DecodedAudio decode_audio(std::string_view bytes, const std::filesystem::path& name_for_errors = {});

/// The bytes of an audio file or pipe. One whose size or header is past a limit is refused unread.
std::string read_audio_bytes(const std::filesystem::path& path);

/// Signed 16-bit little-endian samples with no header, clipped at `full_scale`.
std::string encode_pcm(std::span<const float> samples, float full_scale = 1);

/// The header that makes a WAV file of `samples` samples from encode_pcm().
std::string wav_header(int sample_rate, std::size_t samples);

}  // namespace tacodca::audio
