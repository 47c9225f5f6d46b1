#include "models/vocoders/mixed_excitation.h"

#include <cmath>
#include <numbers>

#include "models/vocoders/frequency_grid.h"
#include "ops/matmul.h"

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
  const auto for_both_parts = [&](const Tensor& by_bin) {
    return by_bin.repeat_interleave(2, -1).to(device);
  };
  to_bins_ = for_both_parts(to_bins);
  to_phase_ = for_both_parts(at::cat({minimum_phase(to_bins, fft_size_), interpolation(phase_hz_, bins)}));
  phase_offsets_ = for_both_parts(bins * (-2 * std::numbers::pi * advance_ / settings.sample_rate));
  phase_offsets_.slice(0, 1, std::nullopt, 2) -= std::numbers::pi / 2;
}

/// Returns [batch * frames * subframes, 2 * bins].
Tensor MixedExcitation::spectra(const Tensor& source) const {
  const Tensor frames =
      at::constant_pad_nd(source, {margin_, margin_}).unfold(1, windows_.size(1), hop_size_);
  return at::view_as_real(at::fft_rfft((frames.unsqueeze(2) * windows_).flatten(0, 2), fft_size_)).flatten(1);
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
  const Tensor mixed = at::addcmul(spectra(pulses) * gain(at::log_sigmoid(-logits)), spectra(noise),
                                   gain(at::log_sigmoid(logits)));
  const Tensor rotation = ops::linear(at::cat({controls.envelope, controls.excess_phase}, 2).flatten(0, 1),
                                      to_phase_.t(), context.fp32(), phase_offsets_)
                              .cos();
  const auto by_subframe = [&](const Tensor& parts) {
    return at::view_as_complex(parts.view({batch, frames, subframes(), -1, 2}));
  };
  const Tensor by_frame = at::view_as_real(by_subframe(mixed) * by_subframe(rotation)).sum(2);
  const Tensor sounds = at::fft_irfft(at::view_as_complex(by_frame), fft_size_);
  // The gradient of cutting into frames is overlap-add.
  const Tensor sound =
      at::unfold_backward(sounds, {batch, (frames - 1) * hop_size_ + fft_size_}, 1, fft_size_, hop_size_);
  return sound.narrow(1, margin_ + advance_, frames * hop_size_);
}

}  // namespace tacodca::model
