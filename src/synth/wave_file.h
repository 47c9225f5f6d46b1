#pragma once

#include <filesystem>

#include "synth/synthesizer.h"

namespace tacodca::synth {

/// Writes a 16-bit WAV file atomically. The source-filter vocoder's sound is written as it is made, so it is
/// never all in memory.
void write_wav(const std::filesystem::path& path, const Spoken& spoken, const Vocoder& vocoder, int threads,
               bool show_progress = false);

/// Gives `sink` the sound of a mel, a few seconds at a time.
void stream_mel(const audio::Spectrogram& mel, const Vocoder& vocoder, const SoundSink& sink);

}  // namespace tacodca::synth
