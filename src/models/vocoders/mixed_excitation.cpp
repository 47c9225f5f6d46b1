#include "models/vocoders/mixed_excitation.h"

#include <cmath>
#include <numbers>

#include "models/vocoders/frequency_grid.h"
#include "ops/fourier.h"
#include "ops/matmul.h"
#include "ops/parallel_math.h"

namespace tacodca::model {
namespace {

constexpr double kLongestSubframeSeconds = 0.008;
constexpr double kAdvanceSeconds = 0.0015;
constexpr double kRingSeconds = 0.015;  // Room in the FFT for a low voice's formants to die away.
constexpr int kEnvelopePoints = 64;
constexpr int kAperiodicityPoints = 12;
constexpr int kPhasePoints = 24;

/// log_gains: [rows, bins]. Folds each real cepstrum onto its causal half.
Tensor minimum_phase(const Tensor& log_gains, int fft_size) {
  Tensor fold = at::zeros({fft_size});
  fold.slice(0, 1, fft_size / 2).fill_(2);
  return at::imag(at::fft_rfft(at::fft_irfft(log_gains, fft_size) * fold)).contiguous();
}

}  // namespace

MixedExcitation::MixedExcitation(const audio::MelSettings& settings, at::Device device)
    : hop_size_(settings.hop_size),
      envelope_hz_(mel_spaced_hz(kEnvelopePoints, settings.sample_rate)),
      aperiodicity_hz_(mel_spaced_hz(kAperiodicityPoints, settings.sample_rate)),
      phase_hz_(mel_spaced_hz(kPhasePoints, settings.sample_rate)) {
  const double subframes = std::ceil(hop_size_ / (kLongestSubframeSeconds * settings.sample_rate) - 1e-6);
  const double step = hop_size_ / subframes;
  margin_ = static_cast<int>(std::ceil(step / 2));
  advance_ = std::min(static_cast<int>(kAdvanceSeconds * settings.sample_rate), hop_size_ - margin_);
  fft_size_ = quick_fft_size(advance_ + hop_size_ + 2 * margin_ + kRingSeconds * settings.sample_rate);

  const Tensor places = (at::arange(-margin_, hop_size_ + margin_, at::kFloat) + 0.5) / step;
  const Tensor distances = (places - at::arange(0.5, subframes).unsqueeze(1)).clamp(-1, 1);
  windows_ = (0.5 + 0.5 * at::cos(std::numbers::pi * distances)).to(device);
  const Tensor bins = bin_hz(fft_size_, settings.sample_rate);
  const Tensor to_bins = interpolation(envelope_hz_, bins);
  to_envelope_ = interpolation(aperiodicity_hz_, envelope_hz_).to(device);
  to_bins_ = to_bins.to(device);
  to_phase_ = at::cat({minimum_phase(to_bins, fft_size_), interpolation(phase_hz_, bins)}).to(device);
  delay_ = (bins * (-2 * std::numbers::pi * advance_ / settings.sample_rate)).to(device);
  if (device.is_cpu()) fused_.emplace(windows_, envelope_hz_, bins);
}

/// What FusedFilter does, in plain operations.
Tensor MixedExcitation::filter_frames(const FilterOperands& operands) const {
  const auto source = [&](const Tensor& frames, const Tensor& gain) {
    return at::fft_rfft((frames.unsqueeze(2) * windows_).flatten(0, 2), fft_size_) *
           ops::linear(gain, to_bins_.t(), {.kernels = ops::Kernels::kReference});
  };
  const Tensor filtered =
      (source(operands.pulses, operands.pulse_gain) + source(operands.noise, operands.noise_gain)) *
      at::complex(operands.phase.cos(), operands.phase.sin());
  return ops::parallel_irfft(filtered.unflatten(0, {-1, subframes()}).sum(1), fft_size_) / fft_size_;
}

Tensor MixedExcitation::operator()(const FilterControls& controls, const Tensor& pulses, const Tensor& noise,
                                   const ops::ExecutionContext& context) const {
  const auto framed = [&](const Tensor& source) {
    return at::constant_pad_nd(source, {margin_, margin_}).unfold(1, windows_.size(1), hop_size_);
  };
  const Tensor envelope = controls.envelope.flatten(0, 1);
  // The pulses' share of the power is the noise's, divided by the exponential of the logit.
  const Tensor logits = ops::linear(controls.aperiodicity.flatten(0, 1), to_envelope_.t(), context.fp32());
  const Tensor log_noise_gain = envelope.add(at::log_sigmoid(logits), 0.5);
  const FilterOperands operands{framed(pulses), framed(noise), log_noise_gain.sub(logits, 0.5).exp(),
                                log_noise_gain.exp(),
                                ops::linear(at::cat({envelope, controls.excess_phase.flatten(0, 1)}, 1),
                                            to_phase_.t(), context.precise(), delay_)};
  const Tensor frames = fused_ && context.fused() ? (*fused_)(operands, context) : filter_frames(operands);
  return ops::overlap_add(frames.view({pulses.size(0), -1, fft_size_}), hop_size_)
      .narrow(1, margin_ + advance_, pulses.size(1));
}

}  // namespace tacodca::model
