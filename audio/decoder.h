#pragma once

// The two libraries behind SoundReader. A decoder's bytes must outlive it.

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::audio {

/// The most samples in a block, over all channels. A whole clip fits, so that channels in opposite phase are
/// detected once for all of it.
inline constexpr std::int64_t kMaxBlockSamples = 1 << 22;

class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Replaces `block` with the next interleaved samples, or with none at the end.
  virtual void read(std::vector<float>& block) = 0;
  /// After the end: whether the file gave all the sound that it should hold.
  virtual bool was_whole() const = 0;

  /// The format of the latest block; before any is read, that of the first.
  int sample_rate = 0;
  int channels = 0;
  /// The samples in each channel, if the header gives their exact number.
  std::optional<std::int64_t> stated_samples;
};

/// Null, with the reason, for a file that libsndfile cannot open or would not read to its end.
std::unique_ptr<Decoder> open_with_sndfile(std::string_view bytes, std::string& reason);

/// The same through FFmpeg, whose libraries the first call loads. It reads the main sound track, and opens no
/// other file and no address. `reason` stays as it is unless FFmpeg has a better one.
std::unique_ptr<Decoder> open_with_ffmpeg(std::string_view bytes, std::string& reason);

/// Bytes in memory, which both libraries read as a file.
struct ByteCursor {
  std::string_view bytes;
  std::int64_t position = 0;

  /// Moves the position as lseek does, and returns it, or -1 for one that cannot be.
  std::int64_t seek(std::int64_t offset, int whence) {
    std::int64_t target = whence == SEEK_CUR ? position : whence == SEEK_END ? std::ssize(bytes) : 0;
    if (__builtin_add_overflow(target, offset, &target) || target < 0) return -1;
    return position = target;
  }

  std::int64_t read(void* out, std::int64_t count) {
    if (count <= 0 || position >= std::ssize(bytes)) return 0;
    count = static_cast<std::int64_t>(bytes.copy(static_cast<char*>(out), count, position));
    position += count;
    return count;
  }
};

}  // namespace tacodca::audio
