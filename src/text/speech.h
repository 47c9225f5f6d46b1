#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/frontend.h"
#include "text/sentences.h"

namespace tacodca::text {

inline constexpr std::size_t kMaxSpeechBytes = std::size_t{16} << 20;

/// A sentence or a clause, which the decoder reads in one run.
struct SpeechPiece {
  std::string raw;
  std::string cleaned;
  std::vector<std::string> tokens;  ///< One for each id.
  std::vector<std::int32_t> ids;
  long line = 1;
  Pause pause = Pause::kParagraph;
};

struct Speech {
  std::vector<SpeechPiece> pieces;  ///< Each has something to say.
  /// What the voice lacks, replaced or left out. For the caller to warn about, with `unknown_symbol_table`.
  std::vector<UnknownSymbol> dropped;
};

/// Splits, cleans and encodes UTF-8 text to speak. A symbol that the voice lacks becomes the nearest that it
/// has. Throws io::InputError with the words that this would spoil, unless symbols may be dropped, or
/// "nothing to say".
Speech prepare_speech(const Frontend& frontend, std::string_view raw, const SpeechOptions& options = {});

/// The same for each line by itself. Lines with nothing to say are passed over.
std::vector<Speech> prepare_lines(const Frontend& frontend, std::string_view raw,
                                  const SpeechOptions& options = {});

/// The same for pieces that are already cut, of which none need have anything to say.
/// The `raw` text that they came from, if given, places unknown symbols on their exact lines.
Speech prepare_pieces(const Frontend& frontend, const std::vector<Piece>& pieces,
                      const SpeechOptions& options, std::string_view raw = {});

/// Throws io::InputError if a word would lose a letter, unless the voice's settings allow that.
void refuse_lost_words(const Frontend& frontend, std::vector<UnknownSymbol> unknown);

/// Throws io::InputError past kMaxSpeechBytes.
void check_speech_size(std::size_t bytes);

[[noreturn]] void refuse_silence(const std::vector<UnknownSymbol>& dropped);

}  // namespace tacodca::text
