#include "synth/sound_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>
#include <utility>

#include "io/file.h"
#include "io/outputs.h"

namespace tacodca::synth {
namespace {

[[noreturn]] void fail_to_write_stdout() {
  throw std::system_error(errno, std::generic_category(), "stdout: cannot write");
}

/// Empty unless stdout is a file that is written from its start.
io::ByteOverwriter standard_output_overwriter() {
  struct stat status{};
  if (::fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode) ||
      ::lseek(STDOUT_FILENO, 0, SEEK_CUR) != 0 || (::fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) != 0)
    return {};
  return [](std::size_t offset, std::string_view bytes) {
    if (::pwrite(STDOUT_FILENO, bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
      fail_to_write_stdout();
  };
}

}  // namespace

PipeEncoder::PipeEncoder(audio::Format format, int sample_rate, double buffer_seconds,
                         audio::Encoder::Append append)
    : format_(format),
      sample_rate_(sample_rate),
      max_buffered_(format == audio::Format::Wav || format == audio::Format::Flac
                        ? static_cast<std::size_t>(buffer_seconds * sample_rate)
                        : 0),
      append_(std::move(append)) {}

void PipeEncoder::write(std::span<const float> samples) {
  if (open_ended_) return open_ended_->write(samples);
  buffered_.insert(buffered_.end(), samples.begin(), samples.end());
  if (buffered_.size() > max_buffered_)
    open_ended_.emplace(format_, sample_rate_, append_).write(std::exchange(buffered_, {}));
}

void PipeEncoder::finish() {
  if (open_ended_) return open_ended_->finish();
  std::string file;
  audio::Encoder whole(
      format_, sample_rate_, [&](std::string_view bytes) { file += bytes; },
      [&](std::size_t offset, std::string_view bytes) { file.replace(offset, bytes.size(), bytes); });
  whole.write(buffered_);
  whole.finish();
  append_(file);
}

bool is_standard_output(const std::filesystem::path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void write_standard_output(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
    fail_to_write_stdout();
}

void write_sound(const std::filesystem::path& path, int sample_rate,
                 const std::function<void(const SoundSink&)>& produce, double buffer_seconds) {
  const auto encode = [&](auto encoder) {
    produce([&](std::span<const float> samples) { encoder.write(samples); });
    encoder.finish();
  };
  const auto write = [&](const io::ByteSink& append, const io::ByteOverwriter& overwrite) {
    if (overwrite) return encode(audio::Encoder(audio::format_of(path), sample_rate, append, overwrite));
    encode(PipeEncoder(audio::format_of(path), sample_rate, buffer_seconds, append));
  };
  if (is_standard_output(path)) return write(write_standard_output, standard_output_overwriter());
  io::Outputs().writes(path, io::kSoundExtensions);
  io::stream_seekable_file_atomically(path, write);
}

}  // namespace tacodca::synth
