#include "text/numbers.h"

#include <algorithm>
#include <optional>

#include "text/cursor.h"
#include "text/language.h"
#include "text/spellout.h"

namespace tacodca::text {
namespace {

struct OrdinalSuffix {
  std::string_view language;
  std::u32string_view suffixes;
  const char* form;
  bool is_certain = true;
  const char* older_form = "numbering";  ///< Its name in ICU 72.
};

// clang-format off
constexpr OrdinalSuffix kOrdinalSuffixes[] = {
    {"fr", U"er e ème eme è ᵉ ᵉʳ", "ordinal-masculine"},  {"fr", U"re ère ʳᵉ", "ordinal-feminine"},
    {"fr", U"ers es èmes", "ordinal-masculine-plural"},   {"fr", U"res ères", "ordinal-feminine-plural"},
    {"es", U"º .º °", "ordinal-masculine"},               {"es", U"ª .ª", "ordinal-feminine"},
    {"es", U"er .er", "ordinal-masculine-adjective"},
    {"it", U"º °", "ordinal-masculine"},                  {"it", U"ª", "ordinal-feminine"},
    {"pt", U"º .º °", "ordinal-masculine"},               {"pt", U"ª .ª", "ordinal-feminine"},
    {"ca", U"r n t è", "ordinal-masculine"},              {"ca", U"a", "ordinal-feminine"},
    {"nl", U"e de ste", "ordinal"},                       {"sv", U":a :e", "ordinal-reale"},
    {"ru", U"-ый -ий", "ordinal-masculine"},              {"ru", U"-я -ая", "ordinal-feminine"},
    {"ru", U"-го -ого", "ordinal-masculine-genitive"},    {"ru", U"-му -ому", "ordinal-masculine-dative"},
    {"ru", U"-ю -ую", "ordinal-feminine-accusative"},     {"ru", U"-й", "ordinal-masculine", false},
    {"ru", U"-м -ом", "ordinal-masculine-prepositional", false, "ordinal-masculine-locative"},
    {"ru", U"-е -ое", "ordinal-neuter", false},
    {"ru", U"-х -ых", "ordinal-plural-genitive", false},  {"ru", U"-ой", "ordinal-feminine-genitive", false},
};

struct UnitSign {
  std::u32string_view signs;
  std::string_view unit;  ///< As ICU's skeletons name it.
};

constexpr UnitSign kUnitSigns[] = {
    {U"€ EUR", "currency/EUR"},       {U"$ USD", "currency/USD"},       {U"£ GBP", "currency/GBP"},
    {U"₽ RUB руб", "currency/RUB"},   {U"¥ JPY", "currency/JPY"},       {U"CHF", "currency/CHF"},
    {U"₴ грн", "currency/UAH"},       {U"zł PLN", "currency/PLN"},      {U"₺ TL", "currency/TRY"},
    {U"₹", "currency/INR"},           {U"₩", "currency/KRW"},           {U"R$", "currency/BRL"},
    {U"%", "percent"},                {U"°C", "unit/celsius"},          {U"°", "unit/degree"},
    {U"km/h км/ч", "unit/kilometer-per-hour"},                          {U"km км", "unit/kilometer"},
    {U"m² м²", "unit/square-meter"},  {U"m м", "unit/meter"},           {U"cm см", "unit/centimeter"},
    {U"mm мм", "unit/millimeter"},    {U"kg кг", "unit/kilogram"},      {U"g", "unit/gram"},
    {U"ml мл", "unit/milliliter"},    {U"h", "unit/hour"},              {U"min мин", "unit/minute"},
    {U"cl", "unit/centiliter"},       {U"mg мг", "unit/milligram"},
};

/// Where ICU keeps the sign, or the sign means another currency.
struct OwnUnit {
  std::string_view language;
  std::u32string_view sign;
  const char32_t* before;
  const char32_t* after;
};

constexpr OwnUnit kOwnUnits[] = {{"zh", U"%", U"百分之", U""}, {"zh", U"¥", U"", U"元"},
                                 {"ja", U"%", U"", U"パーセント"}, {"ko", U"%", U"", U" 퍼센트"}};

/// ICU names the country of a currency, which a speaker leaves out.
constexpr std::u32string_view kCountries[] = {
    U" des États-Unis", U"US-", U" estadounidenses", U" estadounidense", U" statunitensi", U" statunitense",
    U" США", U"российских ", U"российского ", U"российский ", U" dos Estados Unidos", U" americanos",
    U" americano", U"Amerikaanse ", U"Britisches ", U"Britische ", U" japonais", U" brasileiros", U" brasileiro"};

/// What a language needs beside ICU's words.
struct Grammar {
  std::string_view language;
  std::u32string_view before_cents;  ///< "tres euros con cincuenta"
  std::u32string_view after_millions;  ///< "deux millions de dollars"
  std::u32string_view millions;
  std::u32string_view feminine_units;
};

constexpr Grammar kGrammars[] = {
    {"fr", U" ", U"de ", U"million millions milliard milliards", U"£ GBP h min"},
    {"de", U" ", U"", U"Million Millionen Milliarde Milliarden", U"h min"},
    {"es", U" con ", U"de ", U"millón millones", U"£ GBP h"},
    {"it", U" e ", U"di ", U"milione milioni miliardo miliardi", U"£ GBP h"},
    {"pt", U" e ", U"de ", U"milhão milhões bilhão bilhões", U"£ GBP h"},
    {"ru", U" ", U"", U"тысяча тысячи тысяч миллион миллиона миллионов миллиард миллиарда миллиардов", U"min мин"},
    {"", U" ", U"", U"", U""}};
// clang-format on

/// Before a German ordinal, by the ending that they give it.
constexpr std::u32string_view kGermanBeforeE = U"der die das eine ihre seine meine unsere jede jeder jedes";
constexpr std::u32string_view kGermanBeforeEn =
    U"am im zum zur vom beim dem den des einem einen einer ihrem ihren ihrer seinem seinen seiner meinem "
    U"meinen unserem unseren jedem jeden";
constexpr std::u32string_view kGermanBeforeEr = U"ein ihr sein mein dein unser euer kein als";
constexpr std::u32string_view kGermanPrepositions = U"an auf aus bei in mit nach seit von vor während zu";
constexpr std::u32string_view kGermanMonths =
    U"Januar Jänner Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert";

struct Numeral {
  std::string whole;
  std::string decimals;
  bool grouped = false;

  std::string plain() const { return decimals.empty() ? whole : whole + '.' + decimals; }
};

struct WrittenUnit {
  std::u32string_view sign;
  std::string_view unit;
};

std::optional<WrittenUnit> take_unit_sign(Cursor& cursor) {
  for (const UnitSign& known : kUnitSigns) {
    for (std::u32string_view rest = known.signs; !rest.empty();) {
      const std::u32string_view sign = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(sign.size() + 1, rest.size()));
      Cursor ahead = cursor;
      if (!ahead.take(sign)) continue;
      const bool word_goes_on =
          (is_letter(ahead.peek()) && !is_unspaced(ahead.peek())) || ahead.peek() == '\'';
      if (is_letter(sign.back()) && word_goes_on) continue;
      cursor = ahead;
      return WrittenUnit{sign, known.unit};
    }
  }
  return std::nullopt;
}

/// Reads one number, with its signs and its unit.
class NumberReader {
 public:
  NumberReader(const Spellout& spellout, Cursor start)
      : cursor(start),
        spellout_(spellout),
        grammar_(*std::ranges::find_if(kGrammars, [&](const Grammar& known) {
          return known.language == spellout.language() || known.language.empty();
        })) {}

  std::optional<std::u32string> read() {
    const bool may_be_minus = cursor.peek(-1) == 0 || is_any_of(cursor.peek(-1), U" (");
    if (may_be_minus && cursor.peek() == '-' && is_digit(cursor.peek(1))) {
      cursor.take('-');
      // ICU's word for the sign is what it adds to the number.
      std::u32string minus = spellout_.spell("-7", "numbering");
      const std::u32string seven = spellout_.spell("7", "numbering");
      return minus.ends_with(seven) ? minus.erase(minus.size() - seven.size()) + *read() : *read();
    }
    std::optional<WrittenUnit> unit;
    if (!is_digit(cursor.peek())) {
      if (is_letter(cursor.peek(-1)) && !is_unspaced(cursor.peek(-1))) return std::nullopt;
      unit = take_unit_sign(cursor);
      if (!unit || !(unit->unit.starts_with("currency") || unit->sign == U"%")) return std::nullopt;
      cursor.take(' ');
      if (!is_digit(cursor.peek())) return std::nullopt;
    }
    const Cursor start = cursor;
    const Numeral number = take_numeral();
    if (is_joined(start, -1) || is_joined(cursor, 1)) is_uncertain = true;
    if (number.plain().size() > kMaxDigits) return digit_by_digit(number.whole + number.decimals);
    if (auto words = unit ? std::nullopt : read_ordinal(number, start)) return words;

    Cursor ahead = cursor;
    const std::u32string_view scale =
        is_among(ahead.next_word(), grammar_.millions) ? ahead.next_word() : U"";
    if (!scale.empty()) ahead.take(' '), ahead.take(scale);
    if (!unit) ahead.take(' '), unit = take_unit_sign(ahead);
    if (!unit) return bare(number);
    cursor = ahead;
    return measure(number, scale, *unit);
  }

  Cursor cursor;
  bool is_uncertain = false;

 private:
  static constexpr std::size_t kMaxDigits = 15;

  /// To another number, as in a time, a date, a range or a fraction.
  static bool is_joined(const Cursor& edge, int direction) {
    const int first = direction < 0 ? -1 : 0;
    return is_any_of(edge.peek(first), U".,:/-") && is_digit(edge.peek(first + direction));
  }

  Numeral take_numeral() {
    const bool in_series = is_joined(cursor, -1) && cursor.peek(-1) == '.';
    Numeral number{cursor.take_digits()};
    const char32_t group = spellout_.group_sign() == U'’' ? U'\'' : spellout_.group_sign();
    const bool may_group = number.whole.size() <= 3 && number.whole[0] != '0';
    for (Cursor ahead = cursor; may_group && (ahead.take(group) || ahead.take(' '));) {
      const std::string digits = ahead.take_digits();
      if (digits.size() != 3) break;
      number.whole += digits;
      number.grouped = true;
      cursor = ahead;
    }
    Cursor ahead = cursor;
    const bool is_usual = ahead.take(spellout_.decimal_sign());
    if (in_series || !(is_usual || ahead.take('.')) || !is_digit(ahead.peek())) return number;
    const std::string decimals = ahead.take_digits();
    if (ahead.peek() == cursor.peek() && is_digit(ahead.peek(1))) return number;  // A date or a list.
    is_uncertain = is_uncertain || !is_usual;
    number.decimals = decimals;
    cursor = ahead;
    return number;
  }

  /// The first of these that the language has.
  std::string form_of(std::initializer_list<const char*> wanted) const {
    const auto* found = std::ranges::find_if(wanted, [&](const char* form) { return spellout_.has(form); });
    return found == wanted.end() ? "numbering" : *found;
  }

  /// Whether the language has several forms of this cardinal or ordinal.
  bool is_inflected(const std::string& digits, std::string_view kind) const {
    std::u32string first;
    for (const std::string& form : spellout_.forms()) {
      if (!form.starts_with(kind) || form.ends_with("financial") || form.ends_with("verbose")) continue;
      const std::u32string words = spellout_.spell(digits, form);
      if (!first.empty() && words != first) return true;
      first = words;
    }
    return false;
  }

  std::u32string digit_by_digit(std::string_view digits) {
    is_uncertain = true;
    std::u32string words;
    for (const char digit : digits) {
      if (!words.empty() && !is_unspaced(words.back())) words += ' ';
      words += spellout_.spell({&digit, 1}, "numbering");
    }
    return words;
  }

  std::u32string amount(const Numeral& number, const std::string& form) {
    if (number.decimals.find_first_not_of('0') == std::string::npos)
      return spellout_.spell(number.whole, form);
    // "3,14" is also read with a fourteen, and "3,50" with its zero.
    is_uncertain = is_uncertain || number.decimals.size() > 1;
    return spellout_.spell_decimal(number.whole, number.decimals);
  }

  std::optional<std::u32string> read_ordinal(const Numeral& number, const Cursor& start) {
    if (!number.decimals.empty()) return std::nullopt;
    Cursor ahead = cursor;
    if (is_any_of(ahead.peek(), U".-:°")) ++ahead.position;
    ahead.take_letters();
    const std::u32string_view suffix = cursor.text.substr(cursor.position, ahead.position - cursor.position);
    for (const OrdinalSuffix& known : kOrdinalSuffixes) {
      if (known.language != spellout_.language() || !is_among(suffix, known.suffixes)) continue;
      cursor = ahead;
      is_uncertain = is_uncertain || !known.is_certain || suffix == U"°";
      return spellout_.spell(number.whole, form_of({known.form, known.older_form}));
    }
    if (!is_ordinal_dot(cursor.text, cursor.position, spellout_.language())) return std::nullopt;
    cursor.take('.');
    std::string form = form_of({"ordinal-masculine", "ordinal"});
    const std::u32string before = lowercase(start.previous_word());
    if (spellout_.language() == "de" && !is_among(before, kGermanBeforeE))
      form = is_among(before, kGermanBeforeEn) ? "ordinal-n" : "ordinal-r";
    if (before == U"der" && is_among(lowercase(start.moved(-4).previous_word()), kGermanPrepositions))
      form = form_of({"ordinal-n"});
    is_uncertain = form == "numbering" || (form != "ordinal-n" && is_inflected(number.whole, "ordinal"));
    return spellout_.spell(number.whole, form);
  }

  std::u32string bare(const Numeral& number) {
    const std::string& digits = number.whole;
    if (!number.decimals.empty()) return amount(number, "numbering");
    if (digits.size() > 1 && digits[0] == '0') return digit_by_digit(digits);
    is_uncertain = is_uncertain || is_inflected(digits, "cardinal") || (digits.size() > 6 && !number.grouped);
    if (digits.size() == 4 && !number.grouped && digits >= "1100" && digits <= "2099") {
      const std::u32string year = spellout_.spell(digits, form_of({"numbering-year"}));
      is_uncertain = is_uncertain || year != spellout_.spell(digits, "numbering");
      // The French seldom count years in hundreds, and a Russian year has its case from the word after it.
      if (spellout_.language() != "fr" && spellout_.language() != "ru" &&
          !std::ranges::any_of(year, is_digit))
        return year;
    }
    // "un libro", but "uno de ellos".
    const bool counts_a_noun = cursor.next_word().size() > 3;
    return amount(number, counts_a_noun ? form_of({"cardinal-masculine"}) : "numbering");
  }

  std::u32string measure(Numeral number, std::u32string_view scale, const WrittenUnit& unit) {
    const bool is_money = unit.unit.starts_with("currency");
    std::u32string cents;
    if (is_money && scale.empty() && number.decimals.size() == 2 && number.whole != "0") {
      if (number.decimals != "00")
        cents = std::u32string(grammar_.before_cents) + spellout_.spell(number.decimals, "numbering");
      number.decimals.clear();
    }
    // The unit settles the gender, but not the case.
    is_uncertain = is_uncertain || spellout_.has("cardinal-masculine-genitive");
    const bool is_feminine = scale.empty() && is_among(unit.sign, grammar_.feminine_units);
    std::u32string words =
        amount(number, form_of({is_feminine ? "cardinal-feminine" : "cardinal-masculine"}));
    if (!scale.empty()) words.append(U" ").append(scale);
    const bool ends_in_millions = is_among(words.substr(words.rfind(' ') + 1), grammar_.millions);
    for (const auto& [language, sign, before, after] : kOwnUnits) {
      if (language == spellout_.language() && sign == unit.sign)
        return words.insert(0, before).append(after).append(cents);
    }

    std::u32string phrase = spellout_.with_unit(words, scale.empty() ? number.plain() : "5", unit.unit);
    for (const std::u32string_view country : kCountries) {
      if (const std::size_t place = phrase.find(country); place != std::u32string::npos)
        phrase.erase(place, country.size());
    }
    if (ends_in_millions && unit.sign != U"%" && phrase.starts_with(words + U' ')) {
      const bool elides = spellout_.language() == "fr" && is_any_of(at(phrase, words.size() + 1), U"eh");
      phrase.insert(words.size() + 1, elides ? U"d'" : grammar_.after_millions);
    }
    return phrase + cents;
  }

  const Spellout& spellout_;
  const Grammar& grammar_;
};

}  // namespace

SpelledNumbers spell_numbers(std::u32string_view text, std::string_view language) {
  const Spellout* spellout = Spellout::of(language);
  if (spellout == nullptr || !std::ranges::any_of(text, is_digit)) return {std::u32string(text)};
  const auto needs_space = [](char32_t c) { return is_word_character(c) && !is_unspaced(c); };
  SpelledNumbers result;
  std::u32string& out = result.text;
  bool after_uncertain = false;
  for (Cursor cursor{text}; !cursor.at_end();) {
    NumberReader reader(*spellout, cursor);
    const std::optional<std::u32string> words = reader.read();
    if (!words) {
      const bool parts_numbers =
          is_any_of(cursor.peek(), U".:/") && is_digit(cursor.peek(-1)) && is_digit(cursor.peek(1));
      after_uncertain = after_uncertain && is_digit(cursor.peek(1)) && is_any_of(cursor.peek(), U".,:/-");
      if (after_uncertain) result.uncertain.back() += cursor.peek();
      out += parts_numbers ? U' ' : cursor.peek();
      ++cursor.position;
      continue;
    }
    if (reader.is_uncertain) {
      if (!after_uncertain) result.uncertain.emplace_back();
      result.uncertain.back() += text.substr(cursor.position, reader.cursor.position - cursor.position);
    }
    after_uncertain = reader.is_uncertain;
    cursor = reader.cursor;
    if (needs_space(at(out, out.size() - 1))) out += ' ';
    out += *words;
    if (needs_space(cursor.peek())) out += ' ';
  }
  return result;
}

bool is_ordinal_dot(std::u32string_view text, std::size_t dot, std::string_view language) {
  constexpr std::u32string_view kDotting = U"bs cs da et fi fo hr hu is lv nb nn no pl sk sl sr tr";
  Cursor number{text, dot};
  while (is_digit(number.peek(-1)) && dot - number.position < 4) --number.position;
  const std::u32string_view next = Cursor{text, dot + 1}.next_word();
  const bool is_short_number = number.position < dot && dot - number.position < 4;
  if (at(text, dot) != '.' || at(text, dot + 1) != ' ' || !is_short_number || next.empty()) return false;

  const std::string primary = primary_language(language);
  if (primary != "de" && primary != "und") return is_lower(next[0]) && is_among(to_utf32(primary), kDotting);
  const std::u32string before = lowercase(number.previous_word());
  return (primary == "de" && is_lower(next[0])) || is_among(next, kGermanMonths) ||
         is_among(before, kGermanBeforeE) || is_among(before, kGermanBeforeEn) ||
         is_among(before, kGermanBeforeEr);
}

}  // namespace tacodca::text
