#pragma once

#include "audio/settings.h"
#include "audio/spectrogram.h"

namespace tacodca::audio {

/// Mel-cepstral distortion in dB between two log-mels, averaged along their best time warp.
/// Uses cepstra 1 to 13 of an orthonormal DCT, so overall level does not count. Bins more than 80 dB under
/// a clip's loudest are raised to that, so digital silence does not count either.
/// NaN if an input is not finite.
double mcd_dtw(const Spectrogram& first, const Spectrogram& second, const MelSettings& settings);

}  // namespace tacodca::audio
