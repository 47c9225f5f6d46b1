#include "audio/sound_reader.h"

#include <fmt/format.h>
#include <sndfile.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <numeric>
#include <system_error>
#include <vector>

#include "audio/container.h"
#include "audio/wave.h"

namespace tacodca::audio {
namespace {

/// Above any real scaling of float samples, and low enough that a spectrum's squares stay finite.
constexpr float kLargestSample = 1e10F;
/// Over all channels. A block holds a whole clip, so that its phase is judged once.
constexpr sf_count_t kMostBlockSamples = 1 << 22;
constexpr sf_count_t kLeastBlockFrames = 8192;
constexpr std::size_t kSearchedHeaderBytes = 1 << 16;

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

/// A file, or bytes in memory, as libsndfile reads them.
struct SoundSource {
  std::string_view bytes;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
  sf_count_t size = 0;
  sf_count_t position = 0;
  sf_count_t unset_size_at = -4;  ///< These four bytes read as all ones, which means "to the end".

  static SoundSource& from(void* pointer) { return *static_cast<SoundSource*>(pointer); }
  static sf_count_t length(void* self) { return from(self).size; }
  static sf_count_t tell(void* self) { return from(self).position; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    sf_count_t target = 0;
    if (whence == SEEK_CUR) target = tell(self);
    if (whence == SEEK_END) target = length(self);
    if (__builtin_add_overflow(target, offset, &target) || target < 0) return -1;
    return from(self).position = target;
  }

  static sf_count_t read(void* out, sf_count_t count, void* self) {
    SoundSource& source = from(self);
    const sf_count_t start = source.position;
    if (count <= 0 || start >= source.size) return 0;
    char* const target = static_cast<char*>(out);
    if (!source.file) {
      source.position += static_cast<sf_count_t>(source.bytes.copy(target, count, start));
    } else if (fseeko(source.file.get(), start, SEEK_SET) == 0) {
      source.position += static_cast<sf_count_t>(std::fread(target, 1, count, source.file.get()));
    }
    const sf_count_t patch_end = std::min(source.unset_size_at + 4, source.position);
    for (sf_count_t at = std::max(source.unset_size_at, start); at < patch_end; ++at)
      target[at - start] = '\xFF';
    return source.position - start;
  }
};

struct SoundReader::State {
  std::filesystem::path name;
  SoundSource source;
  SF_INFO info{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound{nullptr, sf_close};
  std::vector<float> block;
  sf_count_t done = 0;
  bool opposite_phase = false;
};

SoundReader::SoundReader(const std::filesystem::path& file) : state_(std::make_unique<State>()) {
  state_->name = file;
  std::error_code error;
  state_->source.size = static_cast<sf_count_t>(std::filesystem::file_size(file, error));
  if (!error) state_->source.file.reset(std::fopen(file.c_str(), "rb"));
  if (!state_->source.file) {
    throw AudioError(AudioError::Kind::Unreadable, file,
                     "cannot read: " + (error ? error.message() : std::generic_category().message(errno)));
  }
  open();
}

SoundReader::SoundReader(std::string_view bytes, const std::filesystem::path& name_for_errors)
    : state_(std::make_unique<State>()) {
  state_->name = name_for_errors;
  state_->source.bytes = bytes;
  state_->source.size = std::ssize(bytes);
  open();
}

SoundReader::~SoundReader() = default;

void SoundReader::open() {
  auto& [name, source, info, sound, block, done, opposite_phase] = *state_;
  if (source.size == 0)
    throw AudioError(AudioError::Kind::Empty, name, "is empty (0 bytes); copy or record it again");
  std::string header(kSearchedHeaderBytes, '\0');
  header.resize(SoundSource::read(header.data(), std::ssize(header), &source));
  source.position = 0;
  if (const auto at = unset_data_size(header, source.size))
    source.unset_size_at = static_cast<sf_count_t>(*at);

  static SF_VIRTUAL_IO callbacks{SoundSource::length, SoundSource::seek, SoundSource::read, nullptr,
                                 SoundSource::tell};
  static std::mutex mutex;  // libsndfile keeps the reason for a failed open in a global.
  const std::lock_guard lock(mutex);
  sound.reset(sf_open_virtual(&callbacks, SFM_READ, &info, &source));
  const auto unreadable = [&](const std::string& why) {
    return AudioError(AudioError::Kind::Unreadable, state_->name, why);
  };
  if (header.starts_with("version https://git-lfs"))
    throw unreadable("is a Git LFS pointer, not audio; run `git lfs pull`");
  if (!sound) {
    std::string_view reason = sf_strerror(nullptr);
    if (reason.ends_with('.')) reason.remove_suffix(1);
    throw unreadable(fmt::format(
        "is not readable audio ({}); convert it to WAV or FLAC, for example with ffmpeg", reason));
  }
  if (info.samplerate < kMinSampleRate || info.samplerate > kMaxSampleRate) {
    throw unreadable(fmt::format("claims a sample rate of {} Hz, outside {} to {}; export it again",
                                 info.samplerate, kMinSampleRate, kMaxSampleRate));
  }
}

int SoundReader::sample_rate() const { return state_->info.samplerate; }
int SoundReader::channels() const { return state_->info.channels; }
bool SoundReader::is_mp3() const { return (state_->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG; }

std::optional<std::int64_t> SoundReader::stated_samples() const {
  return state_->info.frames == SF_COUNT_MAX ? std::nullopt : std::optional(state_->info.frames);
}

std::span<const float> SoundReader::read() {
  auto& [name, source, info, sound, block, done, opposite_phase] = *state_;
  const int width = info.channels;
  const sf_count_t wanted = std::min(std::max(info.frames, kLeastBlockFrames), kMostBlockSamples / width);
  block.resize(wanted * width);
  const sf_count_t frames = std::max<sf_count_t>(sf_readf_float(sound.get(), block.data(), wanted), 0);

  if (width == 2 && (done == 0 || frames == wanted))
    opposite_phase = is_in_opposite_phase(std::span(block).first(2 * frames));
  for (sf_count_t frame = 0; width > 1 && frame < frames; ++frame) {
    const float* first = &block[frame * width];
    const float sum = opposite_phase ? first[0] - first[1] : std::accumulate(first, first + width, 0.0F);
    block[frame] = sum / static_cast<float>(width);
  }
  const std::span<const float> mono = std::span(block).first(frames);
  const auto bad = std::ranges::find_if(mono, [](float x) { return !(std::abs(x) <= kLargestSample); });
  if (bad != mono.end()) {
    throw AudioError(AudioError::Kind::NonFinite, name,
                     fmt::format("has a non-finite or absurd sample ({}) at {:.3f} s; export it again", *bad,
                                 static_cast<double>(done + (bad - mono.begin())) / info.samplerate));
  }
  done += frames;
  return mono;
}

}  // namespace tacodca::audio
