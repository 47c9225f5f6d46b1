#include "synth/sound_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "audio/encoder.h"
#include "audio/limiter.h"
#include "io/file.h"
#include "io/outputs.h"

namespace tacodca::synth {
namespace {

[[noreturn]] void fail_with_errno(const std::string& what) {
  throw std::runtime_error(fmt::format("{}: {}", what, std::generic_category().message(errno)));
}

/// Samples in a file that has no name, so that nothing is left of it however the program ends.
class HeldSound {
 public:
  HeldSound(const std::filesystem::path& path, Holding holding)
      : failure_(path.string() + ": cannot hold the sound until its end") {
    std::string name = holding == Holding::kInMemory
                           ? ""
                           : weakly_canonical(absolute(path)).replace_filename(".sound-XXXXXX");
    const int descriptor =
        name.empty() ? ::memfd_create("sound", MFD_CLOEXEC) : ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) fail_with_errno(failure_);
    if (!name.empty()) ::unlink(name.c_str());
    file_.reset(::fdopen(descriptor, "w+b"));
    if (!file_) fail_with_errno(failure_);
  }

  void add(std::span<const float> samples) {
    if (samples.empty()) return;
    for (const float sample : samples) {
      if (std::isfinite(sample)) full_scale_ = std::max(full_scale_, std::abs(sample));
    }
    if (std::fwrite(samples.data(), sizeof(float), samples.size(), file_.get()) != samples.size())
      fail_with_errno(failure_);
    size_ += samples.size();
  }

  std::size_t size() const { return size_; }

  /// Within full scale.
  void play(const SoundSink& sink) {
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) fail_with_errno(failure_);
    std::vector<float> block;
    for (std::size_t done = 0; done < size_; done += block.size()) {
      block.resize(std::min<std::size_t>(size_ - done, 1 << 16));
      if (std::fread(block.data(), sizeof(float), block.size(), file_.get()) != block.size())
        fail_with_errno(failure_);
      for (float& sample : block) sample /= full_scale_;
      sink(block);
    }
  }

 private:
  std::string failure_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::size_t size_ = 0;
  float full_scale_ = 1;
};

/// Empty unless stdout is a file that is written from its start.
io::ByteOverwriter standard_output_overwriter() {
  struct stat status{};
  if (::fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode) ||
      ::lseek(STDOUT_FILENO, 0, SEEK_CUR) != 0 || (::fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) != 0)
    return {};
  return [](std::size_t offset, std::string_view bytes) {
    if (::pwrite(STDOUT_FILENO, bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
      fail_with_errno("stdout: cannot write");
  };
}

}  // namespace

bool is_standard_output(const std::filesystem::path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void write_standard_output(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
    fail_with_errno("stdout: cannot write");
}

void write_sound(const std::filesystem::path& path, int sample_rate, Holding holding,
                 const std::function<void(const SoundSink&)>& produce) {
  const audio::Format format = audio::format_of(path);
  const auto write = [&](const io::ByteSink& append, const io::ByteOverwriter& overwrite) {
    std::optional<HeldSound> held;
    if (holding == Holding::kInMemory ||
        (holding == Holding::kOnDisk && overwrite && !is_standard_output(path))) {
      held.emplace(path, holding);
      produce([&](std::span<const float> samples) { held->add(samples); });
    }
    if (held && format == audio::Format::Wav) {
      append(audio::wav_header(sample_rate, held->size()));
      held->play([&](std::span<const float> samples) { append(audio::encode_pcm(samples)); });
      return;
    }
    audio::Encoder encoder(format, sample_rate, append, overwrite);
    const SoundSink encode = [&](std::span<const float> samples) {
      encoder.write(audio::limit_peaks({samples.begin(), samples.end()}));
    };
    held ? held->play(encode) : produce(encode);
    encoder.finish();
  };
  if (is_standard_output(path)) {
    write(write_standard_output, standard_output_overwriter());
  } else {
    io::Outputs().writes(path, io::kSoundExtensions);
    io::stream_seekable_file_atomically(path, write);
  }
}

}  // namespace tacodca::synth
