#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "audio/noise.h"
#include "corpus/manifest.h"
#include "text/frontend.h"

namespace tacodca::corpus {

// Quick estimates, from a few hundred rows spread over the corpus.

struct AudioProbe {
  int sample_rate = 0;  ///< The commonest; 0 when no clip could be read.
  double seconds = 0;   ///< The length of the whole corpus.
  bool exact = false;   ///< Every clip was measured.
};

AudioProbe probe_audio(std::span<const Row> rows, int threads);

/// The usual levels of noise, hum and rumble, from a few dozen recordings.
audio::NoiseLevels probe_noise(std::span<const Row> rows, int threads);

/// Up to these levels, cleaning the recordings costs a voice more than it gains.
inline constexpr audio::NoiseLevels kHarmlessNoise{.noise_db = -27, .hum_db = -32, .rumble_db = -18};

/// True for phones with spaces between them, and for IPA.
bool looks_like_phones(std::span<const std::string> transcripts);

/// What to do if espeak-ng is to read transcripts that are phones already; otherwise empty.
std::string advice_on_phones(const text::TextSettings& settings, std::span<const Row> rows);

/// A folder of ID.lab files beside the metadata that fit the transcripts; otherwise empty.
std::filesystem::path find_reference_times(std::span<const Row> rows, const text::Frontend& frontend);

}  // namespace tacodca::corpus
