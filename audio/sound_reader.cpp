#include "audio/sound_reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <numeric>
#include <system_error>
#include <vector>

#include "audio/container.h"
#include "audio/decoder.h"
#include "audio/resample.h"

namespace tacodca::audio {
namespace {

/// Above any real scaling of float samples, and low enough that a spectrum's squares stay finite.
constexpr float kLargestSample = 1e10F;

/// Whether the mean of a pair of channels would be 6 dB under half their difference.
bool is_in_opposite_phase(std::span<const float> pairs) {
  double sum = 0;
  double difference = 0;
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    const double left = pairs[index];
    const double right = pairs[index + 1];
    sum += (left + right) * (left + right);
    difference += (left - right) * (left - right);
  }
  return difference > 4 * sum;
}

}  // namespace

TruncatedAudio::TruncatedAudio(const std::filesystem::path& file, double decoded_seconds)
    : AudioError(
          Kind::Unreadable, file,
          fmt::format("is truncated or damaged, and gives only {:.2f} s; copy the file again, or keep that "
                      "much by converting it with `ffmpeg -i IN OUT.flac`",
                      decoded_seconds)) {}

struct SoundReader::State {
  std::filesystem::path name;
  std::shared_ptr<void> mapping;  ///< The file in memory, unless bytes were given.
  std::string_view bytes;
  std::string_view part;  ///< The recording that is being decoded, of those that were joined end to end.
  std::string_view rest;
  std::unique_ptr<Decoder> decoder;
  int sample_rate = 0;
  std::optional<std::int64_t> stated_samples;
  int decoded_rate = 0;
  std::unique_ptr<Resampler> resampler;  ///< From `decoded_rate`, while that is not `sample_rate`.
  std::vector<float> block;
  std::int64_t done = 0;
  std::size_t judged_samples = 0;
  bool opposite_phase = false;

  [[noreturn]] void refuse(const std::string& why) const {
    throw AudioError(AudioError::Kind::Unreadable, name, why);
  }

  void open() {
    if (bytes.empty())
      throw AudioError(AudioError::Kind::Empty, name, "is empty (0 bytes); copy or record it again");
    if (bytes.starts_with("version https://git-lfs"))
      refuse("is a Git LFS pointer, not audio; run `git lfs pull`");
    rest = bytes;
    open_part();
    sample_rate = decoded_rate = decoder->sample_rate;
    if (rest.empty()) stated_samples = decoder->stated_samples;
  }

  void open_part() {
    part = take_recording(rest);
    if (part.starts_with("RIFF") && part.size() > (std::size_t{4} << 30) + 8)
      refuse(
          "is larger than a WAV file can say; convert it with `ffmpeg -ignore_length 1 -i IN.wav OUT.flac`");
    std::string reason;
    decoder = open_with_sndfile(part, reason);
    if (!decoder) decoder = open_with_ffmpeg(part, reason);
    if (!decoder)
      refuse(fmt::format("is not readable audio ({}); copy it again, or export it as WAV", reason));
    require_usual_rate();
    judged_samples = 0;
  }

  void require_usual_rate() const {
    if (decoder->sample_rate >= kMinSampleRate && decoder->sample_rate <= kMaxSampleRate) return;
    refuse(fmt::format("claims a sample rate of {} Hz, outside {} to {}; export it again",
                       decoder->sample_rate, kMinSampleRate, kMaxSampleRate));
  }

  /// False at the end of the last part.
  bool decode() {
    for (decoder->read(block); block.empty(); decoder->read(block)) {
      if (!decoder->was_whole() || container_is_cut_off(part))
        throw TruncatedAudio(name, static_cast<double>(done) / sample_rate);
      if (rest.empty()) return false;
      open_part();
    }
    // The system can read these pages again, so they need not count as this process's memory.
    if (mapping) ::madvise(mapping.get(), bytes.size(), MADV_DONTNEED);
    return true;
  }

  void mix_to_mono() {
    const int width = decoder->channels;
    // The short block at an end may be only silence.
    if (width == 2 && 2 * block.size() > judged_samples) {
      opposite_phase = is_in_opposite_phase(block);
      judged_samples = block.size();
    }
    const std::size_t frames = block.size() / width;
    for (std::size_t frame = 0; width > 1 && frame < frames; ++frame) {
      const float* first = &block[frame * width];
      const float sum =
          width == 2 && opposite_phase ? first[0] - first[1] : std::accumulate(first, first + width, 0.0F);
      block[frame] = sum / static_cast<float>(width);
    }
    block.resize(frames);
    const auto bad = std::ranges::find_if(block, [](float x) { return !(std::abs(x) <= kLargestSample); });
    if (bad == block.end()) return;
    throw AudioError(AudioError::Kind::NonFinite, name,
                     fmt::format("has a non-finite or absurd sample ({}) at {:.3f} s; export it again", *bad,
                                 static_cast<double>(done + (bad - block.begin())) / sample_rate));
  }

  /// Brings the block from `rate` to the rate that the file began with.
  void resample_from(int rate) {
    std::vector<float> owed;
    if (rate != decoded_rate) {
      require_usual_rate();
      if (resampler) owed = resampler->finish();
      resampler = rate == sample_rate ? nullptr : std::make_unique<Resampler>(rate, sample_rate);
      decoded_rate = rate;
    }
    if (resampler) block = resampler->add(block);
    block.insert(block.begin(), owed.begin(), owed.end());
  }
};

SoundReader::SoundReader(const std::filesystem::path& file) : state_(std::make_unique<State>()) {
  state_->name = file;
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(file, error);
  if (!error && size > 0) {
    const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
    void* start = descriptor < 0 ? MAP_FAILED : ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) error.assign(errno, std::generic_category());
    if (descriptor >= 0) ::close(descriptor);
    if (!error) {
      state_->mapping.reset(start, [size](void* mapped) { ::munmap(mapped, size); });
      state_->bytes = {static_cast<const char*>(start), size};
    }
  }
  if (error) state_->refuse("cannot read: " + error.message());
  state_->open();
}

SoundReader::SoundReader(std::string_view bytes, const std::filesystem::path& name_for_errors)
    : state_(std::make_unique<State>()) {
  state_->name = name_for_errors;
  state_->bytes = bytes;
  state_->open();
}

SoundReader::~SoundReader() = default;

int SoundReader::sample_rate() const { return state_->sample_rate; }
std::optional<std::int64_t> SoundReader::stated_samples() const { return state_->stated_samples; }

std::span<const float> SoundReader::read() {
  State& state = *state_;
  for (bool has_more = true; has_more; has_more = has_more && state.block.empty()) {
    has_more = state.decode();
    state.mix_to_mono();
    state.resample_from(has_more ? state.decoder->sample_rate : state.sample_rate);
  }
  state.done += std::ssize(state.block);
  return state.block;
}

}  // namespace tacodca::audio
