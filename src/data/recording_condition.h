#pragma once

#include "data/batch.h"

namespace tacodca::data {

/// How many bands lie under the edge of the recording's bandwidth: at least half of them.
int filled_bands(const audio::Spectrogram& mel, const audio::MelSettings& settings);

/// Reads a clip's bandwidth and noise from its log-mel. The level does not matter.
RecordingCondition measure_recording(const audio::Spectrogram& mel, const audio::MelSettings& settings);

}  // namespace tacodca::data
