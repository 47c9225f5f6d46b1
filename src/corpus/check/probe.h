#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "corpus/manifest.h"
#include "text/frontend.h"

namespace tacodca::corpus {

// Quick estimates for `init`, from a few hundred rows spread over the corpus.

struct AudioProbe {
  int sample_rate = 0;  ///< The commonest; 0 when no clip could be read.
  double seconds = 0;   ///< Of all the rows.
  bool exact = false;   ///< Every clip was measured.
};

AudioProbe probe_audio(std::span<const Row> rows, int threads);

/// True for phones with spaces between them, and for IPA.
bool looks_like_phones(std::span<const std::string> transcripts);

/// What to do if espeak-ng is to read transcripts that are phones already; otherwise empty.
std::string advice_on_phones(const text::TextSettings& settings, std::span<const Row> rows);

/// A folder of ID.lab files beside the metadata that fit the transcripts; otherwise empty.
std::filesystem::path find_reference_times(std::span<const Row> rows, const text::Frontend& frontend);

}  // namespace tacodca::corpus
