#include <algorithm>

#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

// clang-format off
constexpr Expansion kStreets[] = {
    {U"st street", "street"},   {U"ave av avenue", "avenue"},  {U"rd road", "road"},        {U"dr drive", "drive"},
    {U"blvd boulevard", "boulevard"}, {U"ln lane", "lane"},    {U"ct court", "court"},      {U"pl place", "place"},
    {U"sq square", "square"},   {U"hwy highway", "highway"},   {U"pkwy parkway", "parkway"}, {U"cir circle", "circle"},
    {U"expy expressway", "expressway"}, {U"fwy freeway", "freeway"}, {U"terr terrace", "terrace"}, {U"way", "way"}};

constexpr Expansion kRooms[] = {
    {U"Apt apt", "apartment"}, {U"Ste", "suite"}, {U"Rm", "room"}, {U"Bldg", "building"}, {U"Rt Rte", "route"},
    {U"Hwy", "highway"}};

constexpr Expansion kDirections[] = {
    {U"N", "north"},      {U"S", "south"},      {U"E", "east"},       {U"W", "west"},
    {U"NE", "northeast"}, {U"NW", "northwest"}, {U"SE", "southeast"}, {U"SW", "southwest"}};

constexpr Expansion kStates[] = {
    {U"AL", "Alabama"},       {U"AK", "Alaska"},        {U"AZ", "Arizona"},        {U"AR", "Arkansas"},
    {U"CA", "California"},    {U"CO", "Colorado"},      {U"CT", "Connecticut"},    {U"DE", "Delaware"},
    {U"FL", "Florida"},       {U"GA", "Georgia"},       {U"HI", "Hawaii"},         {U"ID", "Idaho"},
    {U"IL", "Illinois"},      {U"IN", "Indiana"},       {U"IA", "Iowa"},           {U"KS", "Kansas"},
    {U"KY", "Kentucky"},      {U"LA", "Louisiana"},     {U"ME", "Maine"},          {U"MD", "Maryland"},
    {U"MA", "Massachusetts"}, {U"MI", "Michigan"},      {U"MN", "Minnesota"},      {U"MS", "Mississippi"},
    {U"MO", "Missouri"},      {U"MT", "Montana"},       {U"NE", "Nebraska"},       {U"NV", "Nevada"},
    {U"NH", "New Hampshire"}, {U"NJ", "New Jersey"},    {U"NM", "New Mexico"},     {U"NY", "New York"},
    {U"NC", "North Carolina"}, {U"ND", "North Dakota"}, {U"OH", "Ohio"},           {U"OK", "Oklahoma"},
    {U"OR", "Oregon"},        {U"PA", "Pennsylvania"},  {U"RI", "Rhode Island"},   {U"SC", "South Carolina"},
    {U"SD", "South Dakota"},  {U"TN", "Tennessee"},     {U"TX", "Texas"},          {U"UT", "Utah"},
    {U"VT", "Vermont"},       {U"VA", "Virginia"},      {U"WA", "Washington"},     {U"WV", "West Virginia"},
    {U"WI", "Wisconsin"},     {U"WY", "Wyoming"},       {U"DC", "D C"}};
// clang-format on

constexpr std::u32string_view kLowerCaseStreets = U"ave blvd expy fwy hwy ln pkwy rd st";

/// Words, degrees or titles too, so states only before a ZIP code.
constexpr std::u32string_view kAmbiguousStates = U"DC HI ID IN LA MA MD ME MS OH OK OR PA";

bool zip_code_follows(Cursor cursor) {
  cursor.take(',');
  return cursor.take(' ') && cursor.take_digits().size() == 5;
}

/// Whether up to four words of a name follow, and then a kind of street.
bool street_follows(Cursor cursor) {
  for (int count = 0; count < 5 && cursor.take(' '); ++count) {
    const bool is_numbered = !cursor.take_digits().empty();
    const std::u32string_view word = cursor.take_letters();
    const bool is_name_or_short = is_upper(at(word, 0)) || is_among(word, kLowerCaseStreets);
    if (count > 0 && is_name_or_short && expansion_of(lowercase(word), kStreets) != nullptr) return true;
    if (is_numbered ? word.size() != 2 : !is_upper(at(word, 0)) || (opens_sentence(word) && word.size() > 1))
      break;
    if (word.size() <= 2) cursor.take('.');
  }
  return false;
}

Reading read_direction(Cursor& cursor, Cursor end, const char* direction) {
  const std::u32string_view previous = cursor.previous_word();
  Cursor after = end;
  after.take('.');
  if (is_digit(at(previous, 0)) && street_follows(after)) {
    cursor = after;
  } else if (end.position - cursor.position == 2 && expansion_of(lowercase(previous), kStreets) != nullptr) {
    cursor = end;
  } else {
    return std::nullopt;
  }
  return direction;
}

/// "St." and "Dr." come before a name too.
bool is_title(const Cursor& word, const Cursor& after) {
  if (!is_upper(after.next_visible())) return false;
  if (expansion_of(after.next_word(), kDirections) != nullptr && after.peek(2) != '.') return false;
  if (expansion_of(after.next_word(), kRooms) != nullptr) return false;
  // In "Ask Dr. Who" the capital before it is only the sentence's.
  const Cursor name = word.moved(-1 - std::ssize(word.previous_word()));
  return !surely_ends_sentence(after) || (word.peek() == 'D' && name.previous_word().empty());
}

}  // namespace

Reading read_house_number(Cursor& cursor) {
  Cursor end = cursor;
  const std::string digits = end.take_digits();
  if (digits.size() < 3 || digits.size() > 5 || digits[0] == '0') return std::nullopt;
  if (!street_follows(end.moved(is_upper(end.peek()) ? 1 : 0))) return std::nullopt;
  cursor = end;
  if (digits.size() == 5) return digit_words(digits);
  if (digits.size() == 4) return year_words(digits);
  return digits.ends_with("00") ? cardinal_words(digits)
                                : digit_words(digits.substr(0, 1)) + ' ' + pair_words(digits.substr(1));
}

Reading read_street_word(Cursor& cursor) {
  Cursor end = cursor;
  const std::u32string_view word = end.take_letters();
  if (word.size() > 4 || is_word_character(cursor.peek(-1)) || is_word_character(end.peek()))
    return std::nullopt;
  Cursor after = end;
  const bool dotted = after.take('.');
  if (const char* room = is_digit(after.next_visible()) || after.next_visible() == '#'
                             ? expansion_of(word, kRooms)
                             : nullptr) {
    cursor = after;
    return room;
  }
  if (!is_upper(word[0]) && !is_among(word, kLowerCaseStreets)) return std::nullopt;
  if (const char* direction = expansion_of(word, kDirections)) return read_direction(cursor, end, direction);

  const char* street = expansion_of(lowercase(word), kStreets);
  if (street == nullptr || to_utf8(lowercase(word)) == street || (!dotted && is_in_capitals(word)))
    return std::nullopt;
  const std::u32string_view previous = cursor.previous_word();
  const bool follows_number = is_digit(at(previous, 0)) && (is_upper(word[0]) || is_letter(previous.back()));
  const bool follows_possessive = previous == U"s" && cursor.peek(-3) == '\'' && is_upper(word[0]);
  if (!follows_name(cursor) && !follows_number && !follows_possessive) return std::nullopt;
  if (is_among(lowercase(word), U"st dr") && is_title(cursor, after)) return std::nullopt;
  const bool address_goes_on = expansion_of(after.next_word(), kDirections) != nullptr ||
                               expansion_of(after.next_word(), kRooms) != nullptr;
  take_inner_dot(end);
  cursor = address_goes_on ? after : end;
  return street;
}

Reading read_state(Cursor& cursor) {
  if (!is_upper(cursor.peek(1)) || cursor.peek(-1) != ' ') return std::nullopt;
  Cursor end = cursor;
  const std::u32string_view code = end.take_letters();
  const char* state = expansion_of(code, kStates);
  if (state == nullptr || is_word_character(end.peek())) return std::nullopt;
  Cursor town = cursor.moved(-2);
  while (is_letter(town.peek(-1))) --town.position;
  const bool follows_town = cursor.peek(-2) == ',' && is_upper(town.peek()) && is_lower(town.peek(1)) &&
                            !is_among(code, kAmbiguousStates) && !is_word_character(end.next_visible());
  if (!follows_town && !zip_code_follows(end)) return std::nullopt;
  cursor = end;
  return state;
}

Reading read_zip_code(Cursor& cursor) {
  Cursor end = cursor;
  const std::string digits = end.take_digits();
  if (digits.size() != 5 || (is_any_of(end.peek(), U".,") && is_digit(end.peek(1)))) return std::nullopt;
  if (Cursor plus = end; plus.take('-')) {
    if (const std::string four = plus.take_digits(); four.size() == 4) {
      cursor = plus;
      return digit_words(digits) + ", " + digit_words(four);
    }
  }
  Cursor label = cursor;
  if (label.previous_word() == U"is") label.position -= 3;
  if (label.peek(-1) == ' ' && is_any_of(label.peek(-2), U",:")) --label.position;
  const std::u32string_view before = label.text.substr(0, label.position - (label.position > 0 ? 1 : 0));
  std::size_t begin = before.size();
  while (is_letter(at(before, begin - 1))) --begin;
  const std::u32string_view word = before.substr(begin);
  const bool follows_state_name =
      word.size() > 3 && std::ranges::any_of(kStates, [&](const Expansion& state) {
        return std::string_view(state.spoken).ends_with(to_utf8(word)) && is_upper(word[0]);
      });
  const bool is_labelled = expansion_of(word, kStates) != nullptr ||
                           is_among(lowercase(word), U"zip zipcode code") ||
                           (follows_state_name && !is_lower(end.next_visible()));
  if (!is_labelled) return std::nullopt;
  cursor = end;
  return digit_words(digits);
}

}  // namespace tacodca::text::english
