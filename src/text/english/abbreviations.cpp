#include "text/english/readers.h"
#include "text/english/vocabulary.h"

namespace tacodca::text::english {
namespace {

/// Where an abbreviation counts as one. Many are also words: "the gen.", "I said no."
enum class Use {
  kTitle,         ///< Anywhere, with or without a dot.
  kBeforeName,    ///< With a dot, before a capital.
  kBeforeNumber,  ///< With a dot, before a digit.
  kAfterName,     ///< With a capital and a dot, and it may end a sentence.
  kSuffix,        ///< After a name, with or without a dot, and more of the name may follow.
  kWord,          ///< Anywhere, with or without a dot, and it may end a sentence.
  kPhrase,        ///< With a dot, and it may end a sentence.
  kLink,          ///< With a dot, and more always follows.
};

struct Abbreviation {
  std::u32string_view written;
  const char* spoken;
  Use use;
};

using enum Use;

// clang-format off
constexpr Abbreviation kAbbreviations[] = {
    {U"mr", "mister", kTitle},               {U"mrs", "missus", kTitle},
    {U"messrs", "messers", kTitle},          {U"vs", "versus", kTitle},
    {U"dr", "doctor", kTitle},               {U"st", "saint", kTitle},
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
    {U"sec", "section", kBeforeNumber},      {U"para", "paragraph", kBeforeNumber},
    {U"eq", "equation", kBeforeNumber},      {U"tel", "telephone", kBeforeNumber},
    {U"ca", "circa", kBeforeNumber},         {U"op", "opus", kBeforeNumber},
    {U"chap", "chapter", kBeforeNumber},     {U"vols", "volumes", kBeforeNumber},
    {U"pvt", "private", kBeforeName},        {U"cmdr", "commander", kBeforeName},
    {U"supt", "superintendent", kBeforeName}, {U"insp", "inspector", kBeforeName},
    {U"mme", "madame", kBeforeName},         {U"mlle", "mademoiselle", kBeforeName},
    {U"jr", "junior", kSuffix},              {U"sr", "senior", kSuffix},
    {U"esq", "esquire", kAfterName},         {U"co", "company", kAfterName},
    {U"corp", "corporation", kAfterName},    {U"inc", "incorporated", kAfterName},
    {U"ltd", "limited", kWord},              {U"bros", "brothers", kAfterName},
    {U"ave", "avenue", kAfterName},          {U"blvd", "boulevard", kWord},
    {U"rd", "road", kAfterName},             {U"dept", "department", kWord},
    {U"govt", "government", kWord},          {U"misc", "miscellaneous", kWord},
    {U"assn", "association", kWord},         {U"univ", "university", kPhrase},
    {U"phd", "P H D", kWord},                {U"ph.d", "P H D", kWord},
    {U"etc", "et cetera", kWord},            {U"approx", "approximately", kTitle},
    {U"w/o", "without", kWord},              {U"c/o", "care of", kWord},
    {U"e.g", "for example", kTitle},         {U"i.e", "that is", kTitle},
    {U"pls", "please", kWord},               {U"thx", "thanks", kWord},
    {U"mtg", "meeting", kWord},              {U"appt", "appointment", kWord},
    {U"et al", "et al", kWord},              {U"w/", "with", kWord},
    {U"cf", "compare", kLink},               {U"viz", "namely", kLink},
};
// clang-format on

/// "I said no. 5 people came."
bool is_the_word_no(const Cursor& before, Cursor after) {
  if (is_among(before.previous_word(), U"answer answered replied reply said say saying says voted"))
    return true;
  after.take(' ');
  after.take_digits();
  const std::u32string_view counted = after.next_word();
  const bool is_plural = is_lower(at(counted, 0)) && counted.size() > 3 && counted.ends_with('s');
  return is_among(counted, U"children men more people women") || (is_plural && before.peek() == 'n');
}

/// `before` is at the abbreviation, and `after` past it and any dot.
bool fits(Use use, const Cursor& before, const Cursor& after, bool dotted) {
  switch (use) {
    case kTitle:
    case kWord:
      return true;
    case kSuffix:
      return is_upper(before.peek()) && (dotted || follows_name(before));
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

}  // namespace

Reading read_abbreviation(Cursor& cursor) {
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
    if (known.written == U"no" && is_the_word_no(cursor, after)) continue;

    if (known.use == kAfterName || known.use == kPhrase || known.use == kWord) {
      take_inner_dot(end);
    } else if (known.use != kSuffix || !surely_ends_sentence(after)) {
      end = after;
    }
    cursor = end;
    return known.spoken;
  }
  return std::nullopt;
}

}  // namespace tacodca::text::english
