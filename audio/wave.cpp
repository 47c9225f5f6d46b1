#include "audio/wave.h"

#include <fmt/format.h>
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <numeric>
#include <system_error>

#include "audio/container.h"

namespace tacodca::audio {
namespace {

namespace fs = std::filesystem;
using Kind = AudioError::Kind;
using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

/// Above any real scaling of float samples, and low enough that a spectrum's squares stay finite.
constexpr float kLargestSample = 1e10F;

AudioError failure(Kind kind, const fs::path& name, const std::string& message) {
  return {kind, name.empty() ? message : name.string() + ": " + message};
}

/// Bytes that libsndfile reads as a file.
struct MemoryFile {
  std::string_view bytes;
  sf_count_t position = 0;

  static MemoryFile& from(void* pointer) { return *static_cast<MemoryFile*>(pointer); }
  static sf_count_t length(void* self) { return std::ssize(from(self).bytes); }
  static sf_count_t tell(void* self) { return from(self).position; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    sf_count_t target = 0;
    if (whence == SEEK_CUR) target = tell(self);
    if (whence == SEEK_END) target = length(self);
    if (__builtin_add_overflow(target, offset, &target) || target < 0) return -1;
    return from(self).position = target;
  }

  static sf_count_t read(void* out, sf_count_t count, void* self) {
    MemoryFile& file = from(self);
    if (count <= 0 || file.position >= length(self)) return 0;
    const auto copied =
        static_cast<sf_count_t>(file.bytes.copy(static_cast<char*>(out), count, file.position));
    file.position += copied;
    return copied;
  }
};

SoundFile open_sound(MemoryFile& memory, SF_INFO& info, const fs::path& name) {
  static SF_VIRTUAL_IO callbacks{MemoryFile::length, MemoryFile::seek, MemoryFile::read, nullptr,
                                 MemoryFile::tell};
  static std::mutex mutex;  // libsndfile keeps the reason for a failed open in a global.
  const std::lock_guard lock(mutex);
  SoundFile file(sf_open_virtual(&callbacks, SFM_READ, &info, &memory), sf_close);
  if (file) return file;
  if (memory.bytes.starts_with("version https://git-lfs")) {
    throw failure(Kind::Unreadable, name, "is a Git LFS pointer, not audio; run `git lfs pull`");
  }
  std::string_view reason = sf_strerror(nullptr);
  if (reason.ends_with('.')) reason.remove_suffix(1);
  throw failure(
      Kind::Unreadable, name,
      fmt::format("is not readable audio ({}); convert it to WAV or FLAC, for example with ffmpeg", reason));
}

/// Reads until the data ends, because the length in a header may be wrong or missing.
std::vector<float> read_mono(SNDFILE* file, const SF_INFO& info, const fs::path& name) {
  const auto too_long = [&] {
    return failure(
        Kind::TooLong, name,
        fmt::format("is longer than the limit of {} samples; cut it into clips", kMaxAudioSamples));
  };
  constexpr sf_count_t kBlockFrames = 8192;
  std::vector<float> block(kBlockFrames * info.channels);
  std::vector<float> mono;
  mono.reserve(std::clamp<sf_count_t>(info.frames, 0, 1 << 24));
  for (sf_count_t frames = 0; (frames = sf_readf_float(file, block.data(), kBlockFrames)) > 0;) {
    if (mono.size() + frames > kMaxAudioSamples) throw too_long();
    for (sf_count_t frame = 0; info.channels > 1 && frame < frames; ++frame) {
      const float* first = &block[frame * info.channels];
      block[frame] = std::accumulate(first, first + info.channels, 0.0F) / static_cast<float>(info.channels);
    }
    mono.insert(mono.end(), block.begin(), block.begin() + frames);
  }
  return mono;
}

bool is_shorter_than_stated(const Wave& wave, const SF_INFO& info, std::string_view bytes) {
  if (info.frames == SF_COUNT_MAX) return false;
  if ((info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG) return std::ssize(wave.samples) < info.frames;
  constexpr sf_count_t kEncoderDelay = 2304;
  return mp3_states_its_length(bytes) && std::ssize(wave.samples) + kEncoderDelay < info.frames;
}

std::string read_bytes(const fs::path& path) {
  const auto unreadable = [&] {
    return failure(Kind::Unreadable, path, "cannot read: " + std::generic_category().message(errno));
  };
  const auto too_large = [&] {
    return failure(
        Kind::TooLong, path,
        fmt::format("is larger than the limit of {} GiB; cut it into clips", kMaxAudioFileBytes >> 30));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw unreadable();
  std::string bytes;
  std::error_code no_size;
  if (const std::uintmax_t size = fs::file_size(path, no_size); !no_size) {
    if (size > kMaxAudioFileBytes) throw too_large();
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

void append_little_endian(std::string& bytes, std::size_t value, int size) {
  for (int index = 0; index < size; ++index) bytes += static_cast<char>(value >> 8 * index & 0xFF);
}

}  // namespace

DecodedAudio decode_audio(std::string_view bytes, const fs::path& name_for_errors) {
  if (bytes.empty())
    throw failure(Kind::Empty, name_for_errors, "is empty (0 bytes); copy or record it again");
  MemoryFile memory{bytes};
  SF_INFO info{};
  const SoundFile file = open_sound(memory, info, name_for_errors);
  if (info.samplerate < kMinSampleRate || info.samplerate > kMaxSampleRate) {
    throw failure(Kind::Unreadable, name_for_errors,
                  fmt::format("claims a sample rate of {} Hz, outside {} to {}; export it again",
                              info.samplerate, kMinSampleRate, kMaxSampleRate));
  }

  Wave wave{info.samplerate, read_mono(file.get(), info, name_for_errors)};
  if (wave.samples.empty()) {
    throw failure(Kind::Empty, name_for_errors,
                  "is empty (a header with no samples); copy or record it again");
  }
  const auto bad =
      std::ranges::find_if(wave.samples, [](float x) { return !(std::abs(x) <= kLargestSample); });
  if (bad != wave.samples.end()) {
    throw failure(Kind::NonFinite, name_for_errors,
                  fmt::format("has a non-finite or absurd sample ({}) at {:.3f} s; export it again", *bad,
                              static_cast<double>(bad - wave.samples.begin()) / wave.sample_rate));
  }
  const bool truncated = container_is_cut_off(bytes) || is_shorter_than_stated(wave, info, bytes);
  return {std::move(wave), info.channels, truncated};
}

Wave read_audio(const fs::path& path) { return decode_audio(read_bytes(path), path).wave; }

std::string encode_pcm(std::span<const float> samples, float full_scale) {
  std::string bytes;
  bytes.reserve(2 * samples.size());
  for (const float sample : samples) {
    const float level =
        std::isfinite(sample) ? std::clamp(sample / full_scale * 32768, -32768.0F, 32767.0F) : 0;
    append_little_endian(bytes, static_cast<std::uint16_t>(std::lrint(level)), 2);
  }
  return bytes;
}

std::string encode_wav(const Wave& wave) {
  if (wave.sample_rate <= 0 || wave.samples.size() > kMaxAudioSamples) {
    throw std::invalid_argument(fmt::format("cannot write {} samples at {} Hz as a WAV file; the limit is {}",
                                            wave.samples.size(), wave.sample_rate, kMaxAudioSamples));
  }
  const std::size_t data_bytes = 2 * wave.samples.size();
  std::string bytes = "RIFF";

  append_little_endian(bytes, 36 + data_bytes, 4);
  bytes += "WAVEfmt ";
  append_little_endian(bytes, 16, 4);  // The size of this chunk.
  append_little_endian(bytes, 1, 2);   // PCM.
  append_little_endian(bytes, 1, 2);   // Channels.
  append_little_endian(bytes, wave.sample_rate, 4);
  append_little_endian(bytes, 2 * static_cast<std::size_t>(wave.sample_rate), 4);  // Bytes a second.
  append_little_endian(bytes, 2, 2);                                               // Bytes a sample.
  append_little_endian(bytes, 16, 2);                                              // Bits a sample.
  bytes += "data";
  append_little_endian(bytes, data_bytes, 4);

  float peak = 1;
  for (const float sample : wave.samples) {
    if (std::isfinite(sample)) peak = std::max(peak, std::abs(sample));
  }
  return bytes + encode_pcm(wave.samples, peak);
}

}  // namespace tacodca::audio
