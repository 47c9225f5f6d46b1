#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"
#include "text/tidy.h"

namespace tacodca::text::english {
namespace {

constexpr Expansion kSigns[] = {{U"&", "and"},
                                {U"%", "percent"},
                                {U"+", "plus"},
                                {U"=", "equals"},
                                {U"@", "at"},
                                {U"×", "times"},
                                {U"÷", "divided by"},
                                {U"±", "plus or minus"},
                                {U"№", "number"},
                                {U"§", "section"},
                                {U"©", "copyright"},
                                {U"≈", "approximately"},
                                {U"≠", "is not equal to"},
                                {U"≤", "at most"},
                                {U"≥", "at least"},
                                {U"√", "the square root of"},
                                {U"∞", "infinity"},
                                {U"°", "degrees"}};

// clang-format off
constexpr Expansion kGreekLetters[] = {
    {U"α", "alpha"}, {U"β", "beta"}, {U"γ", "gamma"}, {U"δ", "delta"}, {U"ε ϵ", "epsilon"}, {U"ζ", "zeta"},
    {U"η", "eta"}, {U"θ ϑ", "theta"}, {U"ι", "iota"}, {U"κ", "kappa"}, {U"λ", "lambda"}, {U"μ µ", "mu"},
    {U"ν", "nu"}, {U"ξ", "xi"}, {U"ο", "omicron"}, {U"π", "pi"}, {U"ρ", "rho"}, {U"σ", "sigma"}, {U"τ", "tau"},
    {U"υ", "upsilon"}, {U"φ ϕ", "phi"}, {U"χ", "chi"}, {U"ψ", "psi"}, {U"ω", "omega"}};
// clang-format on

/// The name of a Greek letter that stands for a quantity, as in "2πr". One in a Greek word has none.
const char* greek_letter_name(const Cursor& cursor) {
  const auto is_foreign = [](char32_t c) { return c >= 0x250 && (is_letter(c) || is_mark(c)); };
  if (is_foreign(cursor.peek(-1)) || is_foreign(cursor.peek(1))) return nullptr;
  return expansion_of(std::u32string{lowercase(cursor.peek())}, kGreekLetters);
}

/// These are other things too, such as markup.
constexpr Expansion kBeforeNumbers[] = {
    {U"#", "number"}, {U"~", "about"}, {U"<", "less than"}, {U">", "greater than"}};
constexpr Expansion kBetweenNumbers[] = {{U"*", "times"}, {U"^", "to the power of"}, {U"x", "by"}};

/// The number that touches the cursor's character on one side, with its unit: "2pm", "10%" or "7:30".
std::u32string_view operand(const Cursor& cursor, int direction) {
  constexpr std::ptrdiff_t kLongest = 24;
  std::ptrdiff_t length = 0;
  const auto continues = [&](std::ptrdiff_t distance) {
    const char32_t c = cursor.peek(direction * distance);
    return is_word_character(c) || is_any_of(c, U"%°$£€") ||
           (is_any_of(c, U".,:") && is_word_character(cursor.peek(direction * (distance + 1))));
  };
  while (length < kLongest && continues(length + 1)) ++length;
  return cursor.moved(direction < 0 ? -length : 1).rest().substr(0, length);
}

bool begins_amount(std::u32string_view text) {
  return is_digit(at(text, is_any_of(at(text, 0), U"$£€") ? 1 : 0));
}

/// True of "10-20", "2pm-5pm" and "7 am-9 am"; false of "4-4-2" and "B2-4".
bool is_range(const Cursor& hyphen) {
  const std::u32string_view before = operand(hyphen, -1);
  const std::u32string_view after = operand(hyphen, 1);
  const Cursor first = hyphen.moved(-std::ssize(before));
  const Cursor last = hyphen.moved(1 + std::ssize(after));
  const bool is_chain = first.peek(-1) == '-' || (last.peek() == '-' && is_digit(last.peek(1)));
  const bool after_spaced_unit =
      before.size() <= 4 && begins_amount(first.previous_word()) && last.peek() == ' ';
  return (begins_amount(before) || after_spaced_unit) && begins_amount(after) && !is_chain;
}

/// Whether a number and then an equals sign follow the cursor's character.
bool equation_follows(const Cursor& cursor) {
  const std::u32string_view after = operand(cursor, 1);
  return begins_amount(after) && cursor.moved(1 + std::ssize(after)).next_visible() == '=';
}

/// The word for " - " between numbers. A dash in prose is neither a range nor a minus.
const char* spaced_hyphen_word(const Cursor& hyphen) {
  const std::u32string_view before = operand(hyphen.moved(-1), -1);
  const std::u32string_view after = operand(hyphen.moved(1), 1);
  if (!begins_amount(after)) return nullptr;
  if (is_among(lowercase(before), U"am pm")) return "to";
  if (!begins_amount(before)) return nullptr;
  if (equation_follows(hyphen.moved(1))) return "minus";
  const bool rises = std::pair(before.size(), before) < std::pair(after.size(), after);
  return rises || !is_digit(before.back()) ? "to" : nullptr;
}

const char* hyphen_word(const Cursor& cursor) {
  const char32_t before = cursor.peek(-1);
  const char32_t after = cursor.peek(1);
  if (before == ' ' && after == ' ') return spaced_hyphen_word(cursor);
  if (is_digit(before) && after == ' ' && equation_follows(cursor.moved(1))) return "minus";
  if (before == 0 || is_any_of(before, U" ([=")) {
    return is_digit(after) || (is_any_of(after, U"$£€.") && is_digit(cursor.peek(2))) ? "minus" : nullptr;
  }
  if (is_range(cursor)) return equation_follows(cursor) ? "minus" : "to";
  return is_digit(before) && is_digit(after) ? "" : nullptr;
}

/// True of "3:1"; false of the verse "John 3:1".
bool is_ratio(const Cursor& colon) {
  Cursor first = colon;
  while (is_digit(first.peek(-1))) --first.position;
  return first.position < colon.position && is_digit(colon.peek(1)) && !is_digit(colon.peek(2)) &&
         !follows_name(first);
}

/// Empty for a mark that only parts two numbers.
const char* sign_word(const Cursor& cursor) {
  const std::u32string_view sign = cursor.text.substr(cursor.position, 1);
  if (sign == U"-") return hyphen_word(cursor);
  if (sign == U":" && is_ratio(cursor)) return "to";
  if (sign == U"/" || sign == U":")
    return is_digit(cursor.peek(-1)) && is_digit(cursor.peek(1)) ? "" : nullptr;
  if (const char* word = expansion_of(sign, kSigns)) return word;

  if (sign == U"#" && is_letter(cursor.peek(1)) && cursor.peek(-1) <= ' ')
    return is_digit(cursor.peek(2)) ? "number" : "hashtag";
  if (sign == U"#" && is_any_of(cursor.peek(-1), U"CDFG") && !is_letter(cursor.peek(-2))) return "sharp";

  const bool spaced = cursor.peek(1) == ' ';
  if (!begins_amount(operand(cursor.moved(spaced ? 1 : 0), 1))) return nullptr;
  const bool after_number = is_digit(cursor.peek(spaced && cursor.peek(-1) == ' ' ? -2 : -1));
  if (sign == U"~" && after_number) return "to";
  // Otherwise it closes a tag, or marks a quoted line.
  if (sign == U">" && cursor.peek(-1) != ' ' && (spaced || cursor.position > 0)) return nullptr;
  if (const char* word = expansion_of(sign, kBeforeNumbers)) return sign == U"#" && spaced ? nullptr : word;
  return after_number ? expansion_of(sign, kBetweenNumbers) : nullptr;
}

}  // namespace

Reading read_exponent(Cursor& cursor) {
  Cursor ahead = cursor;
  const auto take_digits_of = [&](std::u32string_view set) {
    std::string digits;
    for (; is_any_of(ahead.peek(), set); ++ahead.position)
      digits += static_cast<char>('0' + set.find(ahead.peek()));
    return digits;
  };
  const bool has_base = is_word_character(cursor.peek(-1)) || cursor.peek(-1) == ')';
  const bool has_caret = has_base && ahead.take('^');
  const bool is_negative = has_caret ? ahead.take('-') : ahead.take(U'⁻');
  const std::string power = has_caret ? ahead.take_digits() : take_digits_of(kRaisedDigits);
  const std::string index = ahead.position == cursor.position ? take_digits_of(U"₀₁₂₃₄₅₆₇₈₉") : "";
  const bool is_decimal = has_caret && ahead.peek() == '.' && is_digit(ahead.peek(1));
  if (is_decimal || (index.empty() && (power.empty() || !has_base))) return std::nullopt;
  cursor = ahead;
  if (!index.empty()) return cardinal_words(index);
  if (cursor.take(U'⁺') || cursor.take(U'⁻'))  // An ion's charge.
    return cardinal_words(power) + (cursor.peek(-1) == U'⁺' ? " plus" : " minus");
  if (!is_negative && (power == "2" || power == "3")) return power == "2" ? "squared" : "cubed";
  return (is_negative ? "to the power of minus " : "to the power of ") + cardinal_words(power);
}

Reading read_sign(Cursor& cursor) {
  const char* word =
      is_letter(cursor.peek()) && cursor.peek() != 'x' ? greek_letter_name(cursor) : sign_word(cursor);
  if (word == nullptr) return std::nullopt;
  ++cursor.position;
  return word;
}

}  // namespace tacodca::text::english
