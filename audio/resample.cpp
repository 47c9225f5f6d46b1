#include "audio/resample.h"

#include <fmt/format.h>
#include <soxr.h>

#include <algorithm>
#include <memory>
#include <mutex>

namespace tacodca::audio {
namespace {

void throw_if(soxr_error_t error) {
  if (error != nullptr) throw std::runtime_error(fmt::format("cannot resample: {}", error));
}

std::unique_ptr<soxr, void (*)(soxr_t)> make_resampler(int from_rate, int to_rate) {
  static std::mutex mutex;  // Built without OpenMP, soxr does not guard its shared filter tables.
  const std::lock_guard lock(mutex);
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  soxr_error_t error = nullptr;
  soxr_t resampler = soxr_create(from_rate, to_rate, 1, &error, nullptr, &quality, nullptr);
  throw_if(error);
  return {resampler, soxr_delete};
}

}  // namespace

Wave resample(Wave wave, int sample_rate) {
  if (std::min(wave.sample_rate, sample_rate) < kMinSampleRate ||
      std::max(wave.sample_rate, sample_rate) > kMaxSampleRate) {
    throw std::invalid_argument(fmt::format("cannot resample from {} to {} Hz; rates run from {} to {}",
                                            wave.sample_rate, sample_rate, kMinSampleRate, kMaxSampleRate));
  }
  if (wave.sample_rate == sample_rate) return wave;
  const std::size_t length = (wave.samples.size() * sample_rate + wave.sample_rate - 1) / wave.sample_rate;
  if (length > kMaxAudioSamples) {
    throw std::invalid_argument(
        fmt::format("{:.0f} s at {} Hz is over the limit of {} samples; cut it into clips", wave.seconds(),
                    sample_rate, kMaxAudioSamples));
  }
  Wave result{sample_rate, std::vector<float>(length)};
  if (length == 0) return result;

  // In blocks, because soxr copies all that it is given. A null input then flushes its filter.
  constexpr std::size_t kBlock = 1 << 15;
  const auto resampler = make_resampler(wave.sample_rate, sample_rate);
  for (std::size_t read = 0, written = 0; written < length;) {
    const std::size_t count = std::min(kBlock, wave.samples.size() - read);
    std::size_t made = 0;
    throw_if(soxr_process(resampler.get(), count > 0 ? &wave.samples[read] : nullptr, count, nullptr,
                          &result.samples[written], length - written, &made));
    if (count == 0 && made == 0) break;
    read += count;
    written += made;
  }
  return result;
}

}  // namespace tacodca::audio
