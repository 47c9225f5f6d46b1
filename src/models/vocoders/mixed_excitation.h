#pragma once

#include "audio/settings.h"
#include "models/vocoders/fused_filter.h"

namespace tacodca::model {

/// A frame's samples are the hop around its centre. They begin this many before frame * hop.
inline int lead_samples(const audio::MelSettings& settings) {
  return settings.centered ? settings.hop_size / 2 : 0;
}

/// A filter for each subframe. Each is [batch, frames * subframes, its points].
struct FilterControls {
  Tensor envelope;      ///< The natural logarithm of the gain.
  Tensor aperiodicity;  ///< The logit of the share of noise in the power.
  /// In radians, on top of the envelope's minimum phase. A glottal pulse is not minimum-phase, and without
  /// this the sound buzzes.
  Tensor excess_phase;
};

/// Mixes pulses and noise band by band, and passes them through a filter, under autograd.
/// The mix and the filter change with each subframe, of at most 8 ms. The sources are cut into overlapping
/// Hann windows, one for each subframe, which are filtered by FFT and added up.
class MixedExcitation {
 public:
  MixedExcitation(const audio::MelSettings& settings, at::Device device);

  int subframes() const { return static_cast<int>(windows_.size(0)); }
  /// Where the controls are given, on the host.
  const Tensor& envelope_hz() const { return envelope_hz_; }
  const Tensor& aperiodicity_hz() const { return aperiodicity_hz_; }
  const Tensor& phase_hz() const { return phase_hz_; }
  /// For how many frames after its own a frame's sound rings. It also begins within the frame before.
  int ring_frames() const { return (fft_size_ - margin_ - advance_ - 1) / hop_size_; }

  /// pulses, noise and the result: [batch, frames * hop].
  Tensor operator()(const FilterControls& controls, const Tensor& pulses, const Tensor& noise,
                    const ops::ExecutionContext& context) const;

  /// What the filter is made of, for a graph that restates it. The members below describe each.
  struct Tables {
    int margin, advance, fft_size;
    Tensor windows, to_envelope, to_bins, to_phase, delay;
  };
  Tables tables() const {
    return {margin_, advance_, fft_size_, windows_, to_envelope_, to_bins_, to_phase_, delay_};
  }

 private:
  Tensor filter_frames(const FilterOperands& operands) const;

  int hop_size_;
  int margin_;   // By which a frame's windows reach into its neighbours.
  int advance_;  // By which the excess phase may move a sound earlier.
  int fft_size_;
  Tensor envelope_hz_;
  Tensor aperiodicity_hz_;
  Tensor phase_hz_;
  Tensor windows_;      // [subframes, hop + 2 * margin]
  Tensor to_envelope_;  // From the aperiodicity's points to the envelope's.
  Tensor to_bins_;      // From the envelope's points.
  Tensor to_phase_;  // From the envelope's and the excess phase's. Minimum phase is linear in the log gain.
  Tensor delay_;     // The phase of advance_ samples, [bins].
  std::optional<FusedFilter> fused_;
};

}  // namespace tacodca::model
