#pragma once

#include "models/vocoders/source_filter.h"
#include "tasks/vocoder_clips.h"
#include "train/validation.h"

namespace tacodca::tasks {

/// Each cost is a spectral distance plus a share of pitch errors. They flatter Griffin-Lim, whose blur is
/// never far from any harmonic, so a vocoder may be somewhat over.
inline bool is_fit_for_use(double cost, double griffin_lim_cost) { return cost < 1.2 * griffin_lim_cost; }

/// Sets a vocoder against Griffin-Lim, on the voice's teacher-forced mels of held-out clips.
class VocoderValidator {
 public:
  /// `vocoder` must outlive it.
  VocoderValidator(const model::SourceFilter& vocoder, std::vector<VocoderClip> clips)
      : vocoder_(vocoder), clips_(std::move(clips)) {}

  /// The result has a cost, and so can be kept as the best, only if is_fit_for_use().
  train::Validation operator()(std::int64_t step, bool dry_run);

 private:
  const model::SourceFilter& vocoder_;
  std::vector<VocoderClip> clips_;
  std::vector<audio::Wave> griffin_lim_;  // Made once.
};

}  // namespace tacodca::tasks
