#pragma once

// What several readers need to know of English words.

#include <span>
#include <string>
#include <string_view>

#include "text/cursor.h"

namespace tacodca::text::english {

struct Expansion {
  std::u32string_view written;  ///< Its spellings, with spaces between.
  const char* spoken;
};

/// What the table says for `word`, or null.
const char* expansion_of(std::u32string_view word, std::span<const Expansion> table);

/// True of "The", "It" or "Then", which have a capital only because they begin a sentence.
bool opens_sentence(std::u32string_view word);

/// Whether the word before the cursor has a capital, and could be a name.
bool follows_name(const Cursor& cursor);

/// Whether the dot before the cursor is followed only by closing marks, or by a word that opens a sentence.
bool surely_ends_sentence(Cursor cursor);

/// Takes the dot of a shortened word, unless it may end a sentence too: at the end, or before a capital.
void take_inner_dot(Cursor& cursor);

/// Whether English spelling allows these letters, in lower case: true of "nato", false of "fbi".
bool is_pronounceable(std::u32string_view letters);

/// Spells the letters out, as "C I A". The letter A is written as kLetterA.
std::string letter_names(std::u32string_view letters);

bool is_in_capitals(std::u32string_view word);

/// Whether there are one or two digits, and their value is in the range.
bool is_between(const std::string& digits, int least, int most);

}  // namespace tacodca::text::english
