#include <algorithm>

#include "text/english/dictionary.h"
#include "text/english/readers.h"
#include "text/english/vocabulary.h"

namespace tacodca::text::english {
namespace {

/// Said as words, though they are not a vowel between two consonants, as "BIG" and "PIN" are.
constexpr std::u32string_view kShortWords =
    U"ace act add age ago ah aid aim air ale all am an and ann ant any ape app arc are ark arm art as ash "
    U"ask at ate aw awe axe be bee by bye cry cue die do dry due dye ear eat egg ego eh elf elk elm end era "
    U"eve eye fee fly foe fry go ha he hi hmm ice if ill in ink inn is it its ivy joe lee lie me my no oak "
    U"odd of off oh oil ok old on one ooh or ore our out ow owe owl own pie pro sea see she shh shy ski sky "
    U"sly so spa spy sue tea the thy tie to toe too try two ugh uh um up us use via we who why woe ye you "
    U"zoo";

/// Said letter by letter, though they could be words.
constexpr std::u32string_view kSpelled =
    U"aarp aclu adsl asap cod dob doj dod faq fiba gop hiv iaea ieee ios mit naacp nyu pos roi suv ucla ucsd "
    U"usaf usda usps uspto ussr uefi vip wap";

bool is_said_as_word(std::u32string_view lower) {
  if (is_among(lower, kSpelled)) return false;
  if (lower.starts_with(U"hmm") || lower.starts_with(U"shh")) return true;
  if (lower.size() > 3)
    return lower.size() > 5 ? lower.find_first_of(U"aeiouy") != lower.npos : is_pronounceable(lower);
  const auto is_vowel = [&](std::size_t i) { return is_any_of(at(lower, i), i == 1 ? U"aeiouy" : U"aeiou"); };
  return (lower.size() == 3 && !is_vowel(0) && is_vowel(1) && !is_vowel(2) && find_entry(lower)) ||
         is_among(lower, kShortWords);
}

/// In a heading, or in a transcript with no lower case, capitals say nothing.
bool is_among_capitals(const Cursor& begin, Cursor end) {
  const auto is_word = [](std::u32string_view word) {
    return word.size() > 1 && word != U"LED" && is_in_capitals(word) && is_said_as_word(lowercase(word));
  };
  const std::u32string_view next = end.next_word();
  if (is_word(begin.previous_word()) || (is_word(next) && end.peek(1 + std::ssize(next)) != '&')) return true;
  end.take(' ');
  return is_among(end.take_letters(), U"A I") && is_word(end.next_word());
}

}  // namespace

bool is_also_a_word(std::u32string_view capitals) { return is_among(capitals, U"AM IT LED US"); }

Reading read_initialism(Cursor& cursor, const std::function<bool(std::u32string_view)>& is_known) {
  Cursor end = cursor;
  std::u32string_view letters = end.take_letters();
  const bool is_plural = letters.size() > 2 && letters.ends_with('s');
  if (is_plural) letters.remove_suffix(1);
  const auto is_plain_capital = [](char32_t c) { return c >= 'A' && c <= 'Z'; };
  if (letters.size() < 2 || !std::ranges::all_of(letters, is_plain_capital)) return std::nullopt;
  const bool is_contraction = (end.peek() == '\'' && is_upper(end.peek(1))) ||
                              (cursor.peek(-1) == '\'' && is_letter(cursor.peek(-2)));
  const bool is_dotted = end.peek() == '.' && is_upper(end.peek(1)) && end.peek(2) == '.';  // "LL.D."
  if (is_contraction || is_dotted) return std::nullopt;

  const std::u32string lower = lowercase(letters);
  // "AT&T", "NO₂", "the WHO"
  const bool is_marked = (letters.size() <= 3 && (cursor.peek(-1) == '&' || end.peek() == '&')) ||
                         (end.peek() >= U'₀' && end.peek() <= U'₉') ||
                         (is_among(letters, U"SAT WHO") && is_among(cursor.previous_word(), U"the The"));
  const bool is_word = is_among_capitals(cursor, end) ? is_pronounceable(lower) || is_said_as_word(lower)
                                                      : is_said_as_word(lower) && !is_also_a_word(letters);
  if (is_word && !is_marked) return std::nullopt;
  if (is_known && is_known(letters)) return std::nullopt;
  cursor = end;
  return letter_names(letters) + (is_plural ? "'s" : "");
}

Reading read_letter_a(Cursor& cursor) {
  if (cursor.peek() != 'A' || is_letter(cursor.peek(1))) return std::nullopt;
  const char32_t before = cursor.peek(-1);
  const char32_t after = cursor.peek(1);
  const std::u32string_view previous = cursor.previous_word();
  const bool is_article = after == ' ' && !is_any_of(before, U"&./") && !is_digit(before) &&
                          (previous.empty() || (previous.size() > 1 && is_in_capitals(previous)) ||
                           (is_upper(previous[0]) && is_upper(cursor.peek(2))));
  if (is_article) return std::nullopt;
  ++cursor.position;
  return letter_names(U"A");
}

}  // namespace tacodca::text::english
