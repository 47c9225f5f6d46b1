#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "text/unicode.h"

namespace tacodca::text {

/// A place in a text. To try a reading, advance a copy, and assign it back if the reading fits.
struct Cursor {
  std::u32string_view text;
  std::size_t position = 0;

  bool at_end() const { return position >= text.size(); }

  std::u32string_view rest() const { return at_end() ? std::u32string_view() : text.substr(position); }

  /// 0 outside the text.
  char32_t peek(std::ptrdiff_t offset = 0) const { return at(text, position + offset); }

  bool take(char32_t c) {
    if (peek() != c) return false;
    ++position;
    return true;
  }

  bool take(std::u32string_view characters) {
    if (!rest().starts_with(characters)) return false;
    position += characters.size();
    return true;
  }

  /// Takes `word` only where no letter or digit follows it.
  bool take_word(std::u32string_view word) {
    if (!rest().starts_with(word) || is_word_character(at(text, position + word.size()))) {
      return false;
    }
    position += word.size();
    return true;
  }

  /// `word` is in lower case.
  bool take_word_in_any_case(std::u32string_view word) {
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (lowercase(at(text, position + i)) != word[i]) return false;
    }
    return take_word(rest().substr(0, word.size()));
  }

  std::string take_digits() {
    std::string digits;
    while (is_digit(peek())) digits += static_cast<char>(text[position++]);
    return digits;
  }

  std::u32string_view take_letters() {
    const Cursor begin = *this;
    while (is_letter(peek()) || is_mark(peek())) ++position;
    return begin.rest().substr(0, position - begin.position);
  }

  Cursor moved(std::ptrdiff_t offset) const { return {text, position + offset}; }

  /// The letters that begin here, or after one space.
  std::u32string_view next_word() const { return moved(peek() == ' ' ? 1 : 0).take_letters(); }

  /// The first character from here that is not a space, where spaces come singly.
  char32_t next_visible() const { return peek(peek() == ' ' ? 1 : 0); }

  /// The word that ends one space before here, or nothing.
  std::u32string_view previous_word() const {
    if (peek(-1) != ' ') return {};
    std::size_t begin = position - 1;
    while (is_word_character(at(text, begin - 1))) --begin;
    return text.substr(begin, position - 1 - begin);
  }
};

}  // namespace tacodca::text
