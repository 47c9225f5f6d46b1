#pragma once

#include "models/vocoders/source_filter.h"
#include "tasks/vocoder_clips.h"
#include "train/validation.h"

namespace tacodca::tasks {

/// Sets a vocoder against Griffin-Lim, on the voice's teacher-forced mels of held-out clips.
class VocoderValidator {
 public:
  /// `vocoder` must outlive it.
  VocoderValidator(const model::SourceFilter& vocoder, std::vector<VocoderClip> clips)
      : vocoder_(vocoder), clips_(std::move(clips)) {}

  /// It has a cost, and so may be kept for use, only if the vocoder wins.
  train::Validation operator()(std::int64_t step, bool dry_run);

 private:
  const model::SourceFilter& vocoder_;
  std::vector<VocoderClip> clips_;
  std::vector<audio::Wave> griffin_lim_;  // Made once.
};

}  // namespace tacodca::tasks
