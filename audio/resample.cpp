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

void require_rates(int from_rate, int to_rate) {
  if (std::min(from_rate, to_rate) >= kMinSampleRate && std::max(from_rate, to_rate) <= kMaxSampleRate)
    return;
  throw std::invalid_argument(fmt::format("cannot resample from {} to {} Hz; rates run from {} to {}",
                                          from_rate, to_rate, kMinSampleRate, kMaxSampleRate));
}

std::size_t resampled_length(std::size_t samples, int from_rate, int to_rate) {
  return (samples * to_rate + from_rate - 1) / from_rate;
}

}  // namespace

Resampler::Resampler(int from_rate, int to_rate)
    : from_rate_(from_rate), to_rate_(to_rate), filter_(nullptr, soxr_delete) {
  require_rates(from_rate, to_rate);
  if (from_rate != to_rate) filter_ = make_resampler(from_rate, to_rate);
}

std::size_t Resampler::samples_owed() const { return resampled_length(taken_, from_rate_, to_rate_) - made_; }

std::vector<float> Resampler::add(std::span<const float> samples) {
  if (!filter_ || samples.empty()) return {samples.begin(), samples.end()};
  taken_ += samples.size();
  std::vector<float> result(samples_owed() + 1);  // Never empty: soxr wants somewhere to write.
  std::size_t count = 0;
  throw_if(soxr_process(filter_.get(), samples.data(), samples.size(), nullptr, result.data(),
                        result.size() - 1, &count));
  made_ += count;
  result.resize(count);
  return result;
}

std::vector<float> Resampler::finish() {
  std::vector<float> result(samples_owed());
  // A null input flushes the filter. soxr rounds the length to the nearest, so the last sample may stay zero.
  for (std::size_t filled = 0, count = 1; filled < result.size() && count > 0; filled += count)
    throw_if(
        soxr_process(filter_.get(), nullptr, 0, nullptr, &result[filled], result.size() - filled, &count));
  made_ += result.size();
  return result;
}

Wave resample(Wave wave, int sample_rate) {
  Resampler resampler(wave.sample_rate, sample_rate);
  if (wave.sample_rate == sample_rate) return wave;
  const std::size_t length = resampled_length(wave.samples.size(), wave.sample_rate, sample_rate);
  if (length > kMaxAudioSamples) {
    throw std::invalid_argument(
        fmt::format("{:.0f} s at {} Hz is over the limit of {} samples; cut it into clips", wave.seconds(),
                    sample_rate, kMaxAudioSamples));
  }
  Wave result{sample_rate, {}};
  result.samples.reserve(length);
  const auto keep = [&](const std::vector<float>& more) {
    result.samples.insert(result.samples.end(), more.begin(), more.end());
  };
  constexpr std::size_t kBlock = 1 << 15;  // soxr copies all that it is given.
  const std::span<const float> all = wave.samples;
  for (std::size_t first = 0; first < all.size(); first += kBlock)
    keep(resampler.add(all.subspan(first, std::min(kBlock, all.size() - first))));
  keep(resampler.finish());
  return result;
}

}  // namespace tacodca::audio
