#pragma once

// The audio frontend. Link tacodca::audio.
//   audio::read_audio, resample, MelExtractor, mel_preset, griffin_lim, encode_wav

#include "audio/griffin_lim.h"
#include "audio/mel.h"
#include "audio/resample.h"
#include "audio/wave.h"
