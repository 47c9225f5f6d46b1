#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

/// A stretch of a sentence: ordinary writing, or phones that no cleaner may touch.
struct Segment {
  std::u32string text;
  bool is_phones = false;
};

/// The index of the brace that closes inline phones opened at `open`, or npos if none open there.
/// As in X-SAMPA, where braces are vowels, a brace with no partner is an ordinary character.
std::size_t closing_brace(std::u32string_view text, std::size_t open);

/// "I {R EH1 D} it" gives "I ", the phones "R EH1 D", and " it".
std::vector<Segment> split_inline_phones(std::u32string_view text);

/// Cuts phones into tokens at spaces. Each token is in NFC, so both spellings of ã are one symbol.
std::vector<std::string> spaced_tokens(std::u32string_view phones);

/// Cuts IPA into tokens, in NFC: a space, or a character with its marks and what a tie bar joins to it.
std::vector<std::string> ipa_tokens(std::u32string_view phones);

/// Tells "ðə ɡˈeɪt ɪz ˈoʊpən", where spaces part words, from "ð ə ɡ eɪ t", where they part phones.
class PhoneSplitGuess {
 public:
  void add(std::u32string_view phones);
  bool spaces_part_words() const;

 private:
  std::size_t pieces_ = 0;
  std::size_t word_like_pieces_ = 0;
};

}  // namespace tacodca::text
