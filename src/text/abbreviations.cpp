#include "text/abbreviations.h"

#include <algorithm>

#include "text/number_words.h"

namespace tacodca::text {
namespace {

/// Where an abbreviation counts as one. Many are also words: "the gen.", "I said no."
enum class Use {
  kTitle,         ///< Anywhere, with or without a dot.
  kBeforeName,    ///< With a dot, before a capital.
  kBeforeNumber,  ///< With a dot, before a digit.
  kAfterName,     ///< With a capital and a dot, and it may end a sentence.
  kPhrase,        ///< With a dot, and it may end a sentence.
  kLink,          ///< With a dot, and more always follows.
};

struct Abbreviation {
  std::u32string_view written;
  const char* spoken;
  Use use;
  const char* in_an_address = nullptr;
};

using enum Use;

// clang-format off
constexpr Abbreviation kAbbreviations[] = {
    {U"mr", "mister", kTitle},               {U"mrs", "missus", kTitle},
    {U"messrs", "messers", kTitle},          {U"vs", "versus", kTitle},
    {U"dr", "doctor", kTitle, "drive"},      {U"st", "saint", kTitle, "street"},
    {U"ms", "miz", kBeforeName},             {U"drs", "doctors", kBeforeName},
    {U"prof", "professor", kBeforeName},     {U"rev", "reverend", kBeforeName},
    {U"hon", "honorable", kBeforeName},      {U"gen", "general", kBeforeName},
    {U"col", "colonel", kBeforeName},        {U"maj", "major", kBeforeName},
    {U"capt", "captain", kBeforeName},       {U"lt", "lieutenant", kBeforeName},
    {U"sgt", "sergeant", kBeforeName},       {U"cpl", "corporal", kBeforeName},
    {U"adm", "admiral", kBeforeName},        {U"gov", "governor", kBeforeName},
    {U"sen", "senator", kBeforeName},        {U"rep", "representative", kBeforeName},
    {U"pres", "president", kBeforeName},     {U"fr", "father", kBeforeName},
    {U"mt", "mount", kBeforeName},           {U"ft", "fort", kBeforeName},
    {U"no", "number", kBeforeNumber},        {U"nos", "numbers", kBeforeNumber},
    {U"vol", "volume", kBeforeNumber},       {U"fig", "figure", kBeforeNumber},
    {U"ch", "chapter", kBeforeNumber},       {U"pp", "pages", kBeforeNumber},
    {U"p", "page", kBeforeNumber},           {U"ext", "extension", kBeforeNumber},
    {U"jan", "January", kBeforeNumber},      {U"feb", "February", kBeforeNumber},
    {U"mar", "March", kBeforeNumber},        {U"apr", "April", kBeforeNumber},
    {U"jun", "June", kBeforeNumber},         {U"jul", "July", kBeforeNumber},
    {U"aug", "August", kBeforeNumber},       {U"sep", "September", kBeforeNumber},
    {U"sept", "September", kBeforeNumber},   {U"oct", "October", kBeforeNumber},
    {U"nov", "November", kBeforeNumber},     {U"dec", "December", kBeforeNumber},
    {U"jr", "junior", kAfterName},           {U"sr", "senior", kAfterName},
    {U"esq", "esquire", kAfterName},         {U"co", "company", kAfterName},
    {U"corp", "corporation", kAfterName},    {U"inc", "incorporated", kAfterName},
    {U"ltd", "limited", kAfterName},         {U"bros", "brothers", kAfterName},
    {U"ave", "avenue", kAfterName},          {U"blvd", "boulevard", kAfterName},
    {U"rd", "road", kAfterName},             {U"dept", "department", kPhrase},
    {U"etc", "et cetera", kPhrase},          {U"approx", "approximately", kLink},
    {U"e.g", "for example", kLink},          {U"i.e", "that is", kLink},
};
// clang-format on

/// `before` is at the abbreviation, and `after` past it and any dot.
bool fits(Use use, const Cursor& before, const Cursor& after, bool dotted) {
  switch (use) {
    case kTitle:
      return true;
    case kBeforeName:
      return dotted && is_upper(before.peek()) && is_upper(after.next_visible());
    case kBeforeNumber:
      return dotted && is_digit(after.next_visible());
    case kAfterName:
      return dotted && is_upper(before.peek());
    case kPhrase:
    case kLink:
      return dotted;
  }
  return false;
}

/// From 1 to 39, or 0.
int roman_value(std::u32string_view numeral) {
  constexpr std::u32string_view kOnes[] = {U"",  U"I",  U"II",  U"III",  U"IV",
                                           U"V", U"VI", U"VII", U"VIII", U"IX"};
  const std::size_t tens = std::min(numeral.find_first_not_of('X'), numeral.size());
  const auto* ones = std::ranges::find(kOnes, numeral.substr(tens));
  return tens > 3 || ones == std::end(kOnes) ? 0 : static_cast<int>(10 * tens + (ones - kOnes));
}

}  // namespace

std::optional<std::string> read_abbreviation(Cursor& cursor) {
  const char32_t first = lowercase(cursor.peek());
  if (is_word_character(cursor.peek(-1)) || (cursor.peek(-1) == '.' && is_letter(cursor.peek(-2))))
    return std::nullopt;
  for (const Abbreviation& known : kAbbreviations) {
    Cursor end = cursor;
    if (known.written[0] != first || !end.take_word_in_any_case(known.written)) continue;
    Cursor after = end;
    const bool dotted = after.take('.');
    const bool is_acronym = !dotted && is_upper(cursor.peek(1));  // "DR Congo", "MR scan"
    if (is_acronym || !fits(known.use, cursor, after, dotted)) continue;

    const char32_t neighbour = at(cursor.previous_word(), 0);
    const bool before_capital = is_upper(after.next_visible());
    const bool is_address = known.in_an_address != nullptr && is_upper(cursor.peek()) &&
                            (is_upper(neighbour) || is_digit(neighbour)) && !before_capital;
    const bool may_end_sentence = known.use == kAfterName || known.use == kPhrase;
    const bool text_ends = after.at_end() && (is_address || may_end_sentence);
    cursor = text_ends || (may_end_sentence && before_capital) ? end : after;
    return is_address ? known.in_an_address : known.spoken;
  }
  return std::nullopt;
}

std::optional<std::string> read_roman_numeral(Cursor& cursor) {
  constexpr std::u32string_view kCounted[] = {U"Act",   U"Article", U"Book",    U"Chapter", U"Part",
                                              U"Phase", U"Scene",   U"Section", U"Volume",  U"War"};
  constexpr std::u32string_view kRulers[] = {U"Alexander", U"Benedict", U"Charles", U"Edward",   U"Elizabeth",
                                             U"Frederick", U"George",   U"Gregory", U"Henry",    U"James",
                                             U"John",      U"Leo",      U"Louis",   U"Napoleon", U"Paul",
                                             U"Philip",    U"Pius",     U"Richard", U"William"};
  Cursor end = cursor;
  while (is_any_of(end.peek(), U"IVX")) ++end.position;
  const std::u32string_view numeral = cursor.text.substr(cursor.position, end.position - cursor.position);
  const int value = roman_value(numeral);
  if (value == 0 || is_word_character(end.peek())) return std::nullopt;

  // After a name, one letter is more often an initial or the pronoun.
  const std::u32string_view previous = cursor.previous_word();
  const bool is_ruler = numeral.size() > 1 && std::ranges::find(kRulers, previous) != std::end(kRulers);
  const bool is_count = std::ranges::find(kCounted, previous) != std::end(kCounted) && end.peek() != '\'';
  if (!is_ruler && !is_count) return std::nullopt;
  cursor = end;
  const std::string digits = std::to_string(value);
  return is_ruler ? "the " + ordinal_words(digits) : cardinal_words(digits);
}

}  // namespace tacodca::text
