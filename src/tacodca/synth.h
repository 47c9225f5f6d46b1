#pragma once

// Text to speech with a trained voice. Link tacodca::synth.
//   synth::Synthesizer, Vocoder and time_words, and audio::encode_wav for what it says
//   synth::Narrator and write_narration for Markdown, SSML, subtitles and books

#include "io/builtin.h"
#include "synth/narration_files.h"
#include "synth/synthesizer.h"
#include "synth/timestamps.h"
#include "synth/wave_file.h"

#ifdef TACODCA_INSTALLED_VOICES
namespace tacodca::io {
inline const char* const kInstalledVoices = installed_voices = TACODCA_INSTALLED_VOICES;
}
#endif
