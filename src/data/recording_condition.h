#pragma once

#include "data/batch.h"

namespace tacodca::data {

/// Reads a clip's bandwidth and noise from its log-mel. The level does not matter.
RecordingCondition measure_recording(const audio::Spectrogram& mel, const audio::MelSettings& settings);

}  // namespace tacodca::data
