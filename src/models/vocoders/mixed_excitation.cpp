#include "models/vocoders/mixed_excitation.h"

#include <cmath>
#include <numbers>

#include "models/vocoders/filter_spectra.h"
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
}

/// Returns [batch * frames * subframes, bins], complex.
Tensor MixedExcitation::spectra(const Tensor& source) const {
  const Tensor frames =
      at::constant_pad_nd(source, {margin_, margin_}).unfold(1, windows_.size(1), hop_size_);
  return ops::parallel_rfft((frames.unsqueeze(2) * windows_).flatten(0, 2), fft_size_);
}

Tensor MixedExcitation::operator()(const FilterControls& controls, const Tensor& pulses, const Tensor& noise,
                                   const ops::ExecutionContext& context) const {
  const std::int64_t batch = pulses.size(0);
  const std::int64_t frames = pulses.size(1) / hop_size_;
  const Tensor logits = controls.aperiodicity.matmul(to_envelope_);
  const auto gain = [&](const Tensor& log_share) {
    return ops::linear((controls.envelope + 0.5 * log_share).exp().flatten(0, 1), to_bins_.t(),
                       context.fp32());
  };
  const Tensor phase = ops::linear(at::cat({controls.envelope, controls.excess_phase}, 2).flatten(0, 1),
                                   to_phase_.t(), context.fp32(), delay_);
  const Tensor by_frame = filter_spectra(
      {spectra(pulses), spectra(noise), gain(at::log_sigmoid(-logits)), gain(at::log_sigmoid(logits)), phase},
      subframes(), context);
  const Tensor sound =
      ops::overlap_add(ops::parallel_irfft(by_frame, fft_size_).view({batch, frames, -1}), hop_size_);
  return sound.narrow(1, margin_ + advance_, frames * hop_size_) / fft_size_;
}

}  // namespace tacodca::model
