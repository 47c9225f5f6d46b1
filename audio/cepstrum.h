#pragma once

#include "audio/settings.h"
#include "tacodca/audio.h"

namespace tacodca::audio {

/// Mel-cepstral distortion in dB between two log-mels, averaged along their best time warp.
/// It is the root mean square difference of the spectra as cepstra 1 to 13 describe them, so overall level
/// does not count. Bins more than 80 dB under a clip's loudest are raised to that, so digital silence does
/// not count either. NaN if an input is not finite.
/// Each frame counts once and the worse side's mean is taken: a mean over the path would reward a long drone.
double mcd_dtw(const Spectrogram& first, const Spectrogram& second, const MelSettings& settings);

}  // namespace tacodca::audio
