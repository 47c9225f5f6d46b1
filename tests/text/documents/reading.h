#pragma once

#include <fmt/format.h>

#include "text/documents/document.h"
#include "text/documents/written.h"
#include "text/unicode.h"

namespace tacodca::testing {

using Lines = std::vector<std::string>;

/// It knows lower-case ASCII and punctuation, or with "flite" every English phone.
inline text::Frontend english_voice(const std::string& input = "characters") {
  text::Frontend frontend({.input = input, .language = "en"});
  Lines symbols;
  for (const char c : std::string_view(" abcdefghijklmnopqrstuvwxyz.,;:!?'\"()-")) symbols.emplace_back(1, c);
  for (const auto phone : text::split("B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH", ' '))
    symbols.emplace_back(phone);
  for (const auto vowel : text::split("AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW", ' ')) {
    for (const char stress : {'0', '1'}) symbols.push_back(std::string(vowel) + stress);
  }
  frontend.set_symbols(text::SymbolTable(symbols));
  return frontend;
}

/// What each sentence says, after "[1.5]" for its break.
inline Lines said(const text::Document& document) {
  Lines lines;
  for (const text::Sentence& sentence : document.sentences) {
    lines.push_back((sentence.break_seconds > 0 ? fmt::format("[{:g}]", sentence.break_seconds) : "") +
                    sentence.piece.cleaned);
  }
  return lines;
}

inline std::vector<text::WrittenWord> written_words_in(const text::Frontend& frontend,
                                                       text::Sentence sentence) {
  for (const int id : sentence.piece.ids) sentence.piece.tokens.push_back(frontend.symbols().names()[id]);
  return text::find_written_words(frontend, sentence);
}

}  // namespace tacodca::testing
