#pragma once

// Text to speech with a trained voice. Link tacodca::synth.
//   synth::Speaker, and audio::encode_wav for what it says

#include "synth/speaker.h"
