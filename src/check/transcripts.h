#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "check/check.h"
#include "corpus/manifest.h"
#include "text/frontend.h"

namespace tacodca::corpus {

struct Transcript {
  std::string text;  ///< The transcript after cleaning.
  std::vector<std::int32_t> tokens;
  bool usable = true;
};

struct Transcripts {
  std::vector<Transcript> of_row;
  std::vector<SymbolSummary> symbols;  ///< Commonest first.
};

/// Cleans and encodes every row's text, and adds what is wrong with it to `problems`.
/// A frontend without symbols gets those of the rows that are usable, so a dropped row leaves no trace in it.
Transcripts encode_transcripts(std::span<const Row> rows, const std::vector<bool>& has_usable_audio,
                               text::Frontend& frontend, double letter_fraction, int threads,
                               std::vector<Problem>& problems);

/// A symbol as messages name it, such as "ñ" (U+00F1).
std::string symbol_name(const std::string& symbol);

}  // namespace tacodca::corpus
