#include "audio/wave.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <system_error>

#include "audio/sound_reader.h"

namespace tacodca::audio {
namespace {

namespace fs = std::filesystem;
using Kind = AudioError::Kind;

void require_within_limit(std::size_t samples, const fs::path& name) {
  if (samples <= kMaxAudioSamples) return;
  throw AudioError(
      Kind::TooLong, name,
      fmt::format("is longer than the limit of {} samples; cut it into clips", kMaxAudioSamples));
}

/// Reads until the data ends, because the length in a header may be wrong or missing.
void read_mono(SoundReader& reader, const fs::path& name, std::vector<float>& mono) {
  const auto stated =
      static_cast<std::size_t>(std::max<std::int64_t>(reader.stated_samples().value_or(0), 0));
  require_within_limit(stated, name);
  for (std::span<const float> block; !(block = reader.read()).empty();) {
    require_within_limit(mono.size() + block.size(), name);
    // The header is believed once the data has gone on for more than a block.
    if (!mono.empty() && stated > mono.capacity()) mono.reserve(stated);
    mono.insert(mono.end(), block.begin(), block.end());
  }
}

/// Brings floats that hold 16-, 24- or 32-bit values down to a full scale of 1, and returns the divisor.
double undo_integer_scale(std::vector<float>& samples) {
  constexpr float kLoudestFloat = 32;  // Recorders that store floats pass full scale, but not by 30 dB.
  float peak = 0;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  if (peak <= kLoudestFloat) return 1;
  const float scale = peak <= 0x1p16F ? 0x1p15F : peak <= 0x1p24F ? 0x1p23F : 0x1p31F;
  for (float& sample : samples) sample /= scale;
  return scale;
}

void append_little_endian(std::string& bytes, std::size_t value, int size) {
  for (int index = 0; index < size; ++index) bytes += static_cast<char>(value >> 8 * index & 0xFF);
}

}  // namespace

std::string read_audio_bytes(const fs::path& path) {
  const auto unreadable = [&] {
    return AudioError(Kind::Unreadable, path, "cannot read: " + std::generic_category().message(errno));
  };
  const auto too_large = [&] {
    return AudioError(
        Kind::TooLong, path,
        fmt::format("is larger than the limit of {} GiB; cut it into clips", kMaxAudioFileBytes >> 30));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw unreadable();
  std::string bytes;
  std::error_code no_size;
  if (const std::uintmax_t size = fs::file_size(path, no_size); !no_size) {
    if (size > kMaxAudioFileBytes) throw too_large();
    // No smaller file holds that many samples uncompressed; decode_audio() looks at the others' headers.
    if (size > kMaxAudioSamples) require_within_limit(SoundReader(path).stated_samples().value_or(0), path);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    if (bytes.size() + count > kMaxAudioFileBytes) throw too_large();
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return bytes;
}

DecodedAudio decode_audio(std::string_view bytes, const fs::path& name_for_errors) {
  SoundReader reader(bytes, name_for_errors);
  Wave wave{reader.sample_rate(), {}};
  bool truncated = false;
  try {
    read_mono(reader, name_for_errors, wave.samples);
  } catch (const TruncatedAudio&) {
    constexpr std::size_t kMaxHeaderBytes = 1024;
    if (wave.samples.empty() && bytes.size() > kMaxHeaderBytes) throw;
    truncated = true;
  }
  if (wave.samples.empty()) {
    throw AudioError(Kind::Empty, name_for_errors,
                     "is empty (a header with no samples); copy or record it again");
  }
  const double full_scale = undo_integer_scale(wave.samples);
  return {std::move(wave), truncated, full_scale};
}

Wave read_audio(const fs::path& path) {
  DecodedAudio decoded = decode_audio(read_audio_bytes(path), path);
  if (decoded.truncated) throw TruncatedAudio(path, decoded.wave.seconds());
  return std::move(decoded.wave);
}

std::string encode_pcm(std::span<const float> samples, float full_scale) {
  std::string bytes(2 * samples.size(), '\0');
  // The low bits of a sum with this are the nearest integer. Unlike lrint, that is vectorised.
  constexpr float kShift = 0x1.8p23F;
  char* next = bytes.data();
  for (const float sample : samples) {
    const auto bits = std::bit_cast<std::uint32_t>(sample);
    const auto finite = std::bit_cast<float>((bits & 0x7F800000U) == 0x7F800000U ? 0 : bits);
    const auto level = std::bit_cast<std::int32_t>(finite / full_scale * 32768 + kShift);
    const std::int32_t zero = std::bit_cast<std::int32_t>(kShift);
    const std::int32_t whole = std::min(std::max(level, zero - 32768), zero + 32767);
    *next++ = static_cast<char>(whole);
    *next++ = static_cast<char>(whole >> 8);
  }
  return bytes;
}

std::string wav_header(int sample_rate, std::size_t samples) {
  if (sample_rate <= 0 || samples > kMaxAudioSamples) {
    throw std::invalid_argument(fmt::format("cannot write {} samples at {} Hz as a WAV file; the limit is {}",
                                            samples, sample_rate, kMaxAudioSamples));
  }
  const std::size_t data_bytes = 2 * samples;
  std::string bytes = "RIFF";

  append_little_endian(bytes, 36 + data_bytes, 4);
  bytes += "WAVEfmt ";
  append_little_endian(bytes, 16, 4);  // The size of this chunk.
  append_little_endian(bytes, 1, 2);   // PCM.
  append_little_endian(bytes, 1, 2);   // Channels.
  append_little_endian(bytes, sample_rate, 4);
  append_little_endian(bytes, 2 * static_cast<std::size_t>(sample_rate), 4);  // Bytes a second.
  append_little_endian(bytes, 2, 2);                                          // Bytes a sample.
  append_little_endian(bytes, 16, 2);                                         // Bits a sample.
  bytes += "data";
  append_little_endian(bytes, data_bytes, 4);
  return bytes;
}

std::string encode_wav(const Wave& wave) {
  const std::string header = wav_header(wave.sample_rate, wave.samples.size());
  float peak = 1;
  for (const float sample : wave.samples) {
    if (std::isfinite(sample)) peak = std::max(peak, std::abs(sample));
  }
  return header + encode_pcm(wave.samples, peak);
}

}  // namespace tacodca::audio
