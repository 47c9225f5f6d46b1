#pragma once

// Text to speech with a trained voice. Link tacodca::synth.
//   synth::Speaker, Vocoder and time_words, and audio::encode_wav for what it says

#include "synth/synthesizer.h"
#include "synth/timestamps.h"
#include "synth/wave_file.h"
