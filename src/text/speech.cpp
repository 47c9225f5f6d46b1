#include "text/speech.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/error.h"
#include "text/nearest.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// A piece may be wrapped over several lines, so each line is cleaned alone to see where a symbol first is.
void find_first_lines(const Frontend& frontend, std::string_view raw, std::vector<UnknownSymbol>& unknown) {
  constexpr std::size_t kMaxAwaited = 100;  // Past this, asking each costs more than cleaning the line.
  std::map<std::string, UnknownSymbol*> unplaced;
  for (UnknownSymbol& symbol : unknown) unplaced[symbol.symbol] = &symbol;
  long number = 0;
  for (const std::string_view line : split(raw, '\n')) {
    if (unplaced.empty()) return;
    ++number;
    const auto has_begun = [&](const auto& entry) { return entry.second->first_line <= number; };
    if (unplaced.size() <= kMaxAwaited && std::ranges::none_of(unplaced, has_begun)) continue;
    for (const std::string& token : frontend.clean(line).tokens) {
      const auto found = unplaced.find(token);
      if (found == unplaced.end() || number < found->second->first_line) continue;
      found->second->first_line = number;
      unplaced.erase(found);
    }
  }
}

std::vector<Piece> pieces_of(const Frontend& frontend, std::string_view raw, const SpeechOptions& options) {
  check_speech_size(raw.size());
  return options.split ? split_sentences(raw, options.max_piece_length, frontend.settings().language)
                       : std::vector<Piece>{{std::string(trim(raw))}};
}

}  // namespace

Speech prepare_pieces(const Frontend& frontend, const std::vector<Piece>& pieces,
                      const SpeechOptions& options, std::string_view raw) {
  Speech speech;
  for (const Piece& piece : pieces) {
    Cleaned cleaned = frontend.clean(piece.text);
    if (cleaned.has_speech()) merge_unknown(speech.dropped, fit_to_voice(frontend, cleaned), piece.line);
    if (cleaned.has_speech()) {
      std::vector<std::int32_t> ids = frontend.encode(cleaned.tokens).ids;
      speech.pieces.push_back({piece.text, std::move(cleaned.text), std::move(cleaned.tokens), std::move(ids),
                               piece.line, piece.pause});
    } else if (!speech.pieces.empty()) {
      speech.pieces.back().pause = std::max(speech.pieces.back().pause, piece.pause);
    }
  }
  find_first_lines(frontend, raw, speech.dropped);

  if (!options.drop_unknown) refuse_lost_words(frontend, speech.dropped);
  return speech;
}

void refuse_lost_words(const Frontend& frontend, std::vector<UnknownSymbol> unknown) {
  std::erase_if(unknown, [](const UnknownSymbol& symbol) { return symbol.word.empty(); });
  if (unknown.empty() || frontend.settings().drop_unknown) return;
  throw io::InputError(
      "the voice was not trained on these symbols, and has none like them; rewrite the words, or leave the "
      "symbols out with --drop-unknown:\n" +
      unknown_symbol_table(unknown));
}

void check_speech_size(std::size_t bytes) {
  if (bytes <= kMaxSpeechBytes) return;
  throw io::InputError(fmt::format("the text is over {} MiB; speak it in parts, or pipe it to --stream",
                                   kMaxSpeechBytes >> 20));
}

void refuse_silence(const std::vector<UnknownSymbol>& dropped) {
  throw io::InputError(dropped.empty() ? "nothing to say: the text has no letter or digit"
                                       : "nothing to say: the voice knows no letter of the text");
}

std::vector<Speech> prepare_lines(const Frontend& frontend, std::string_view raw,
                                  const SpeechOptions& options) {
  std::vector<Speech> lines;
  std::vector<UnknownSymbol> dropped;
  long number = 0;
  for (const std::string_view line : split(raw, '\n')) {
    std::vector<Piece> pieces = pieces_of(frontend, line, options);
    ++number;
    for (Piece& piece : pieces) piece.line = number;
    Speech speech = prepare_pieces(frontend, pieces, options);
    if (speech.pieces.empty() && !speech.dropped.empty()) dropped = speech.dropped;
    if (!speech.pieces.empty()) lines.push_back(std::move(speech));
  }
  if (lines.empty()) refuse_silence(dropped);
  return lines;
}

Speech prepare_speech(const Frontend& frontend, std::string_view raw, const SpeechOptions& options) {
  Speech speech = prepare_pieces(frontend, pieces_of(frontend, raw, options), options, raw);
  if (speech.pieces.empty()) refuse_silence(speech.dropped);
  speech.pieces.back().pause = Pause::kParagraph;
  return speech;
}

}  // namespace tacodca::text
