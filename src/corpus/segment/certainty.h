#pragma once

#include <span>

#include "corpus/segment/aligner.h"
#include "corpus/segment/calibration.h"

namespace tacodca::corpus {

/// Sets how certain the first and the last word of each match are. `trellis` is the script's, under `model`.
void measure_certainty(std::span<const Phrase> phrases, const Script& script, const LetterModel& model,
                       const Trellis& trellis, const Calibration& calibration, std::span<Match> matches);

}  // namespace tacodca::corpus
