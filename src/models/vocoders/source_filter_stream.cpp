#include "models/vocoders/source_filter_stream.h"

#include "audio/pitch.h"
#include "ops/device.h"

namespace tacodca::model {
namespace {

constexpr int kBlockFrames = 384;
/// The frame after a block begins to sound in it, and that frame's windows reach into the next.
constexpr int kFutureFrames = 2;

/// Those before a block that still sound in it. One is also needed to interpolate the pitch from.
int past_frames(const SourceFilter& vocoder) { return vocoder.filter().ring_frames() + 1; }

/// A soft knee. Pulses peak higher than the recordings did, and a stream cannot be turned down afterwards.
float limited(float sample) {
  constexpr float kKnee = 0.7F;
  if (std::abs(sample) <= kKnee) return sample;
  if (std::isnan(sample)) return 0;
  return std::copysign(kKnee + (1 - kKnee) * std::tanh((std::abs(sample) - kKnee) / (1 - kKnee)), sample);
}

/// Every sentence has the same noise, so its first seconds are made only once.
Tensor noise_from(std::int64_t first, std::int64_t count) {
  constexpr std::int64_t kFirstKept = -(1 << 12), kKept = 1 << 18;
  const auto make = [](std::int64_t start, std::int64_t length) {
    std::vector<float> samples(length);
    audio::white_noise(/*seed=*/0, start, samples);
    return at::tensor(samples);
  };
  if (first < kFirstKept || first + count > kFirstKept + kKept) return make(first, count);
  static const auto* kept =
      new Tensor(make(kFirstKept, kKept));  // Never destroyed: threads may outlive main().
  return kept->narrow(0, first - kFirstKept, count);
}

/// Linear interpolation to `step` samples for each value, which lies in the middle of its samples.
std::vector<float> upsampled(std::span<const float> values, double step) {
  std::vector<float> samples(std::llround(step * static_cast<double>(values.size())), values.back());
  int sample = 0;
  for (std::size_t next = 0; next < values.size(); ++next) {
    const double centre = (static_cast<double>(next) + 0.5) * step - 0.5;
    const auto slope = static_cast<float>((values[next] - values[std::max<std::size_t>(next, 1) - 1]) / step);
    const auto last = static_cast<int>(centre);
    const auto at_last = static_cast<float>(values[next] - slope * (centre - last));
    for (const int end = last + 1; sample < end; ++sample)
      samples[sample] = at_last + slope * static_cast<float>(sample - last);
  }
  return samples;
}

}  // namespace

SourceFilterStream::SourceFilterStream(const SourceFilter& vocoder, const RenderOptions& options)
    : vocoder_(vocoder),
      options_(options),
      pulses_(vocoder.settings().sample_rate),
      past_pulses_(static_cast<std::size_t>(past_frames(vocoder)) * vocoder.settings().hop_size) {}

std::vector<float> SourceFilterStream::operator()(const audio::Spectrogram& more, bool last) {
  if (more.frames > 0) held_.append(more);
  std::vector<float> samples;
  const auto ready = [&] { return held_.frames - next_ - vocoder_.context_frames() - kFutureFrames; };
  while (ready() >= (options_.eager && !last ? 1 : kBlockFrames))
    render(std::min(kBlockFrames, ready()), samples);
  if (last && next_ < held_.frames) {
    // The last samples of a centred mel lie nearer to a frame past its end.
    render(held_.frames + 1 - next_, samples);
    samples.resize(samples.size() - (vocoder_.settings().hop_size - lead_samples(vocoder_.settings())));
  }
  if (const int spent = next_ - past_frames(vocoder_) - vocoder_.context_frames(); spent > 0) {
    held_ = held_.slice(spent, held_.frames);
    next_ -= spent;
  }
  return samples;
}

void SourceFilterStream::render(int frames, std::vector<float>& samples) {
  const at::NoGradGuard no_grad;
  const at::Device device = vocoder_.parameters().device();
  const ops::ExecutionContext execution{
      .device = device, .integers = options_.integers, .packed = options_.packed};
  const std::int64_t hop = vocoder_.settings().hop_size;
  const int past = past_frames(vocoder_);
  const int context = vocoder_.context_frames();
  const auto as_batch = [&](const auto& read) {
    const Tensor rows = read(held_, next_ - past - context, next_ + frames + kFutureFrames + context);
    return ops::upload(rows.unsqueeze(0), device);
  };
  VocoderControls controls =
      vocoder_.predict(as_batch(frames_of), execution, held_.pitch.empty() ? Tensor() : as_batch(pitch_of));
  if (options_.postfilter)
    controls.filter.envelope = vocoder_.postfilter(controls.filter.envelope, execution);

  const std::vector<float> pulses = next_pulses(controls.octaves, past, frames);
  const Tensor sound =
      vocoder_
          .filter()(controls.filter, ops::upload(pulses, device).unsqueeze(0),
                    ops::upload(noise_from((done_ - past) * hop, std::ssize(pulses)), device).unsqueeze(0),
                    execution)
          .cpu();
  const float* first = sound.const_data_ptr<float>() + past * hop;
  const auto added = samples.insert(
      samples.end(), first + (done_ == 0 ? lead_samples(vocoder_.settings()) : 0), first + frames * hop);
  std::transform(added, samples.end(), added, [](float sample) { return limited(sample); });
  next_ += frames;
  done_ += frames;
}

std::vector<float> SourceFilterStream::next_pulses(const Tensor& octaves, int past, int frames) {
  const std::int64_t hop = vocoder_.settings().hop_size;
  // One at a time, since LibTorch rounds the last few of a tensor differently, and the cuts would show.
  const Tensor on_host = octaves.cpu().contiguous();
  std::vector<float> by_subframe(on_host.const_data_ptr<float>(),
                                 on_host.const_data_ptr<float>() + on_host.numel());
  const double shift = std::exp2(options_.semitones / 12);
  for (float& pitch : by_subframe)
    pitch = static_cast<float>(
        shift * std::fmin(std::fmax(std::exp2(pitch), audio::kMinPitchHz), audio::kMaxPitchHz));
  const std::vector<float> by_sample =
      upsampled(by_subframe, static_cast<double>(hop) / vocoder_.filter().subframes());
  const std::span hz(by_sample);

  std::vector<float> pulses = past_pulses_;
  pulses.resize(hz.size());
  pulses_.generate(hz.subspan(past * hop, frames * hop), std::span(pulses).subspan(past * hop));
  // On a copy, as the next block makes these frames again.
  const std::int64_t future = kFutureFrames * hop;
  audio::PulseTrain(pulses_).generate(hz.last(future), std::span(pulses).last(future));
  past_pulses_.assign(pulses.begin() + frames * hop, pulses.end() - future);
  return pulses;
}

std::vector<float> vocode(const SourceFilter& vocoder, const audio::Spectrogram& mel,
                          const RenderOptions& options) {
  return SourceFilterStream(vocoder, options)(mel, /*last=*/true);
}

}  // namespace tacodca::model
