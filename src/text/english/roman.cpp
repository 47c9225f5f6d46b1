#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

/// After these a numeral is a cardinal. After other names it is an ordinal.
constexpr std::u32string_view kCounted =
    U"act annex apollo appendix article book bowl canto category chapter class division episode fantasy "
    U"figure grade group item lesson level mark page part phase plate psalm rocky round saturn scene "
    U"schedule season section series stage star step table tier title track trek type unit vatican version "
    U"vol "
    U"volume war";
/// After these even one letter is a numeral.
constexpr std::u32string_view kRulers =
    U"Alexander Benedict Catherine Charles Clement Constantine Darius Edward Elizabeth Ferdinand Francis "
    U"Frederick George Gregory Henry Innocent Ivan James John Leo Louis Mary Napoleon Nicholas Paul Peter "
    U"Philip Pius Rameses Ramses Richard William";

/// From 1 to 89, in its usual form; otherwise 0. Larger ones are more often initials: DC, CD, MD.
int roman_value(std::u32string_view numeral) {
  constexpr std::u32string_view kTens[] = {U"", U"X", U"XX", U"XXX", U"XL", U"L", U"LX", U"LXX", U"LXXX"};
  constexpr std::u32string_view kOnes[] = {U"",  U"I",  U"II",  U"III",  U"IV",
                                           U"V", U"VI", U"VII", U"VIII", U"IX"};
  for (int tens = 0; tens < std::ssize(kTens); ++tens) {
    for (int ones = 0; ones < std::ssize(kOnes) && numeral.starts_with(kTens[tens]); ++ones) {
      if (numeral.substr(kTens[tens].size()) == kOnes[ones]) return 10 * tens + ones;
    }
  }
  return 0;
}

/// True of "Elizabeth I ruled", where the name is the subject; false of "told Charles I was" and "Mary I
/// love".
bool ruler_is_subject(const Cursor& numeral) {
  const Cursor name = numeral.moved(-1 - std::ssize(numeral.previous_word()));
  const std::u32string before = lowercase(name.previous_word());
  const std::u32string_view next = numeral.moved(1).next_word();
  if (is_among(before, U"czar emperor empress king pope queen tsar under"))
    return !next.empty() && next != U"am";
  return (before.empty() || is_among(before, U"after and before but by of that until when while")) &&
         ((next.ends_with(U"ed") && next != U"need") ||
          is_among(next,
                   U"and became began built came fought gave had has in is led made sent took was won"));
}

/// A numeral that stands alone, or begins a title: "IV." or "IV. The Storm".
bool is_heading(const Cursor& begin, Cursor end) {
  const bool is_one_letter = end.position == begin.position + 1;
  if (begin.position > 0) return false;
  if (end.at_end()) return !is_one_letter && begin.peek(1) != 'L' && begin.peek() != 'L';
  return end.take('.') && (end.at_end() || (!is_one_letter && end.peek() == ' '));
}

/// One letter after a name is more often an initial or the pronoun.
bool is_numeral_after_ruler(char32_t letter, const Cursor& after) {
  if (after.peek() == '.') return surely_ends_sentence(after.moved(1));
  if (letter != 'I') return true;
  return after.at_end() || is_any_of(after.peek(), U",;)") || after.next_word() == U"of" ||
         Cursor(after).take_word(U"'s") || ruler_is_subject(after.moved(-1));
}

}  // namespace

bool is_counted(std::u32string_view word) { return is_among(lowercase(word), kCounted); }

Reading read_roman_numeral(Cursor& cursor) {
  if (!is_any_of(cursor.peek(), U"IVXL") || is_word_character(cursor.peek(-1))) return std::nullopt;
  Cursor end = cursor;
  const std::u32string_view numeral = end.take_letters();
  const int value = roman_value(numeral);
  if (value == 0 || numeral == U"L" || is_word_character(end.peek())) return std::nullopt;

  const std::u32string_view previous = cursor.previous_word();
  const bool has_capital = is_upper(at(previous, 0));
  const bool is_pronoun = numeral == U"I" && (!has_capital || end.peek() == '\'' || previous == U"Mark");
  const bool is_count = is_counted(previous) && !is_pronoun && (has_capital || numeral.size() > 1);
  const bool is_ruler = numeral.size() > 1
                            ? follows_name(cursor) && value < 30
                            : is_among(previous, kRulers) && is_numeral_after_ruler(numeral[0], end);
  const bool is_plain = numeral.size() > 1 && !is_among(numeral, U"IV LI LV LX VI XI XL XX XXX LIV");
  if (!is_count && !is_ruler && !is_plain && !is_heading(cursor, end)) return std::nullopt;
  cursor = end;
  const std::string digits = std::to_string(value);
  return is_ruler && !is_count ? "the " + ordinal_words(digits) : cardinal_words(digits);
}

}  // namespace tacodca::text::english
