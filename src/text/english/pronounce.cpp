#include "text/english/pronounce.h"

#include <algorithm>
#include <stdexcept>

#include "text/alphabets.h"
#include "text/english.h"
#include "text/english/homographs.h"
#include "text/english/vocabulary.h"
#include "text/english/word_sounds.h"
#include "text/icu.h"

namespace tacodca::text::english {
namespace {

/// A word, a sign or a space of the text.
struct Part {
  enum class Kind { kLetters, kPhones, kPossessive, kStammer, kSign, kSpace };

  Kind kind = Kind::kSpace;
  std::u32string written;
  Sounds sounds;

  bool is_spoken() const { return kind != Kind::kSign && kind != Kind::kSpace; }
};

using Parts = std::vector<Part>;
using enum Part::Kind;

bool is_latin_letter(char32_t c) {
  return is_letter(c) && c != kLetterA && (c < 0x80 || at(latin_as_ascii({&c, 1}), 0) < 0x80) &&
         !is_modifier_letter(c);
}

/// Letters and the apostrophes between them.
std::u32string_view take_spelling(Cursor& cursor) {
  constexpr std::size_t kLongestWord = 48;
  const std::size_t begin = cursor.position;
  while (cursor.position - begin < kLongestWord &&
         (is_mark(cursor.peek()) || is_latin_letter(cursor.peek(cursor.peek() == '\'' ? 1 : 0))))
    ++cursor.position;
  return cursor.text.substr(begin, cursor.position - begin);
}

/// The same, or a whole compound such as "Wi-Fi" if the dictionary has it.
std::u32string_view take_word(Cursor& cursor) {
  constexpr int kMaxHyphens = 3;
  const std::size_t begin = cursor.position;
  take_spelling(cursor);
  Cursor ahead = cursor;
  for (int i = 0; i < kMaxHyphens && ahead.take('-') && !take_spelling(ahead).empty(); ++i) {
    const std::u32string compound = lowercase(cursor.text.substr(begin, ahead.position - begin));
    if (find_entry(compound.substr(0, compound.rfind(U"'s")))) cursor = ahead;
  }
  return cursor.text.substr(begin, cursor.position - begin);
}

/// Whether the cursor is after the first letters of "W-what" or "th-th-this".
bool is_stammer(std::u32string_view letters, Cursor after) {
  if (letters.size() > 3 || lowercase(letters).find_first_of(U"aeiou") != letters.npos || !after.take('-'))
    return false;
  const std::u32string word = lowercase(take_spelling(after));
  return word.starts_with(lowercase(letters)) && (word.size() > letters.size() || after.peek() == '-') &&
         !is_among(word, U"boy clamp shaped test tests");
}

/// Adds a word, or the words of one in camel case such as "parseXMLFile". Capitals within it are letters.
void add_word(Parts& parts, std::u32string_view word) {
  const std::u32string_view stem = word.substr(0, word.rfind('\''));
  const bool is_whole = std::ranges::none_of(stem.substr(1), is_upper) ||
                        std::ranges::none_of(stem, is_lower) || find_entry(lowercase(stem)) ||
                        (stem.ends_with('s') && find_entry(lowercase(stem.substr(0, stem.size() - 1))));
  for (std::size_t begin = 0, end = is_whole ? word.size() : 1; begin < word.size(); ++end) {
    const std::u32string_view piece = word.substr(begin, end - begin);
    const bool begins_word =
        end < stem.size() && is_upper(word[end]) && !is_among(piece, U"Mc Mac") &&
        (is_lower(word[end - 1]) || (is_lower(at(stem, end + 1)) && stem.substr(end + 1) != U"s"));
    if (end < word.size() && !begins_word) continue;
    const bool is_spelled =
        !is_whole && is_in_capitals(piece) && (piece.size() <= 3 || !is_pronounceable(lowercase(piece)));
    for (std::size_t i = 0; i < (is_spelled ? piece.size() : 1); ++i) {
      if (begin + i > 0) parts.emplace_back();
      parts.push_back(
          {kLetters, is_spelled ? to_utf32(letter_names(piece.substr(i, 1))) : std::u32string(piece)});
    }
    begin = end;
  }
}

void add_writing(Parts& parts, std::u32string_view text) {
  const auto part_words = [&] {
    if (!parts.empty() && parts.back().kind != kSpace) parts.emplace_back();
  };
  for (Cursor cursor{text}; !cursor.at_end();) {
    const char32_t c = cursor.peek();
    const bool after_word = !parts.empty() && parts.back().is_spoken();
    if (after_word && (cursor.take_word(U"'s") || cursor.take_word(U"'S"))) {
      parts.push_back({kPossessive, U"'s"});
    } else if (c == kLetterA || is_latin_letter(c)) {
      if (is_letter(cursor.peek(-1))) part_words();
      const std::u32string_view word =
          cursor.take(kLetterA) ? std::u32string_view(&kLetterA, 1) : take_word(cursor);
      if (is_stammer(word, cursor)) {
        parts.push_back({kStammer, std::u32string(word)});
      } else {
        add_word(parts, word);
      }
    } else {
      // The dot of an initial, and the hyphen of a compound, are no pause.
      const bool is_initial = c == '.' && is_letter(cursor.peek(-1)) && !is_letter(cursor.peek(-2)) &&
                              cursor.peek(-2) != '\'' && !surely_ends_sentence(cursor.moved(1)) &&
                              cursor.peek(1) != '.' && (cursor.peek(-1) != 'I' || cursor.peek(1) != ' ');
      const bool joins =
          is_any_of(c, U"-/_") && after_word && (is_letter(cursor.peek(1)) || cursor.moved(1).at_end());
      if (is_initial && after_word && parts.back().written == U"a") parts.back().written = kLetterA;
      if (is_initial && is_punctuation(cursor.peek(1))) {
        // Its comma says all.
      } else if (c == ' ' || is_initial || joins) {
        part_words();
      } else if (c != '\'') {
        parts.push_back({kSign, {lowercase(c)}});
      }
      ++cursor.position;
    }
  }
}

/// The article has a word after it, unless the speaker breaks off. `after` is what follows the "a".
bool is_letter_a(std::span<const std::u32string> after) {
  if (after.empty()) return true;
  if (after[0] == U".") return after.size() < 2 || after[1] != U".";
  return is_among(after[0], U", ; : ! ? ) ] and b equals is or squared to") ||
         (after[0] == U"\"" && after.size() == 1);
}

std::u32string given_ipa(std::u32string_view phones) {
  if (is_arpabet_only(phones)) return ipa_of_arpabet(phones);
  std::u32string ipa = as_espeak_writes(phones);
  std::erase(ipa, U' ');
  std::ranges::replace(ipa, U'r', U'ɹ');
  return ipa;
}

void find_sounds(Parts& parts, Accent accent) {
  std::vector<Part*> visible;
  std::vector<std::u32string> tokens;
  for (Part& part : parts) {
    if (part.kind == kSpace) continue;
    visible.push_back(&part);
    tokens.push_back(part.written);
  }
  // From the end, since "the" and a stammer take their sound from the next word.
  std::u32string_view next;
  for (std::ptrdiff_t place = std::ssize(visible) - 1; place >= 0; --place) {
    Part& part = *visible[place];
    const std::u32string word = lowercase(part.written);
    if (part.kind == kStammer) {
      part.sounds = {std::u32string(next.begin(), std::ranges::find_if(next, is_ipa_vowel)) + U'ə'};
      std::erase_if(part.sounds.ipa, is_modifier_letter);
    } else if (part.kind == kPhones) {
      part.sounds = {given_ipa(part.written)};
    } else if (part.kind == kLetters &&
               (part.written[0] == kLetterA ||
                (word == U"a" && is_letter_a(std::span(tokens).subspan(place + 1))))) {
      part.sounds = {U"ˈeɪ"};
    } else if (part.kind == kLetters && word == U"the" && begins_with_vowel(next)) {
      part.sounds = {U"ði"};
    } else if (part.kind == kLetters) {
      const std::optional<Entry> entry = find_entry(word);
      const bool is_homograph = entry && !entry->others.empty();
      part.sounds =
          word_sounds(part.written, accent, is_homograph ? choose_reading(tokens, place, *entry) : 0);
    }
    next = part.sounds.ipa;
  }
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].kind == kPossessive) parts[i].sounds.ipa = s_ending(parts[i - 1].sounds.ipa);
  }
}

/// The phones as flite gave them to stored voices: with no secondary stress, and a stress on most short
/// words.
std::vector<std::string> flite_phones(const Part& part) {
  std::vector<std::string> phones = spaced_tokens(part.written);
  try {
    const bool is_weak = part.kind == kPossessive || is_among(lowercase(part.written), U"her in the were");
    if (part.kind != kPhones || !is_arpabet_only(part.written))
      phones = arpabet_of_ipa(part.sounds.ipa, !is_weak);
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): they stay, as symbols that the
                                            // voice lacks.
  }
  std::ranges::transform(phones, phones.begin(), as_flite_phone);
  return phones;
}

}  // namespace

void pronounce(const std::vector<Segment>& segments, const TextSettings& settings, Cleaned& cleaned) {
  const bool is_flite = settings.input == "flite";
  std::u32string language = lowercase(to_utf32(settings.language)).substr(0, 5);
  std::ranges::replace(language, U'_', U'-');
  const bool is_british = !is_flite && is_among(language, U"en-gb en-uk en-au en-nz en-za");
  const Accent accent = is_british ? Accent::kBritish : Accent::kAmerican;
  Parts parts;
  for (const Segment& segment : segments) {
    if (segment.is_phones) {
      parts.push_back({kPhones, segment.text});
    } else {
      add_writing(parts, segment.text);
    }
  }
  if (!parts.empty() && parts.back().kind == kSpace) parts.pop_back();
  find_sounds(parts, accent);

  cleaned.tokens.clear();
  for (const Part& part : parts) {
    if (!part.is_spoken()) {
      cleaned.tokens.push_back(part.kind == kSpace ? " " : to_utf8(part.written));
      continue;
    }
    const bool is_given_ipa = part.kind == kPhones && !is_arpabet_only(part.written);
    const std::u32string ipa =
        is_given_ipa ? part.sounds.ipa : in_espeak_conventions(part.sounds.ipa, accent);
    cleaned.words.push_back(
        {to_utf8(part.written), to_utf8(ipa), part.sounds.guessed, static_cast<int>(cleaned.tokens.size())});
    std::ranges::move(is_flite ? flite_phones(part) : ipa_tokens(ipa), std::back_inserter(cleaned.tokens));
  }
}

}  // namespace tacodca::text::english
