#include "text/spellout.h"

#include <unicode/unum.h>
#include <unicode/unumberformatter.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>

#include "text/icu.h"
#include "text/language.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

constexpr std::string_view kFormPrefix = "%spellout-";

/// ICU parts the syllables of long numbers with soft hyphens, and words with no-break spaces.
std::u32string as_plain_words(std::u32string words) {
  std::erase_if(words, is_invisible);
  std::ranges::replace_if(words, is_space, U' ');
  return words;
}

char32_t number_symbol(const std::string& locale, UNumberFormatSymbol symbol) {
  return at(icu_text([&](UChar* out, int capacity, UErrorCode* status) {
              const icu::LocalUNumberFormatPointer format(
                  unum_open(UNUM_DECIMAL, nullptr, 0, (locale + "@numbers=latn").c_str(), nullptr, status));
              return unum_getSymbol(format.getAlias(), symbol, out, capacity, status);
            }),
            0);
}

}  // namespace

struct Spellout::Formats {
  std::mutex mutex;  ///< The form is a setting of the one formatter.
  icu::LocalUNumberFormatPointer words;
  std::map<std::string, icu::LocalUNumberFormatterPointer> by_skeleton;

  UNumberFormat* in_form(const std::string& form, UErrorCode* status) const {
    const std::u16string name = to_utf16(to_utf32(std::string(kFormPrefix) + form));
    unum_setTextAttribute(words.getAlias(), UNUM_DEFAULT_RULESET, name.data(), std::ssize(name), status);
    return words.getAlias();
  }
};

Spellout::Spellout(const std::string& locale)
    : locale_(locale), language_(primary_language(locale)), formats_(std::make_unique<Formats>()) {
  UErrorCode status = U_ZERO_ERROR;
  formats_->words.adoptInstead(unum_open(UNUM_SPELLOUT, nullptr, 0, locale.c_str(), nullptr, &status));
  const char* found = unum_getLocaleByType(formats_->words.getAlias(), ULOC_VALID_LOCALE, &status);
  // For a language that it lacks, ICU gives the machine's own.
  if (U_FAILURE(status) || language_ == "und" || primary_language(found) != language_) return;
  const std::string names = to_utf8(icu_text([&](UChar* out, int capacity, UErrorCode* error) {
    return unum_getTextAttribute(formats_->words.getAlias(), UNUM_PUBLIC_RULESETS, out, capacity, error);
  }));
  for (const std::string_view name : split(names, ';')) {
    if (name.starts_with(kFormPrefix)) forms_.emplace_back(name.substr(kFormPrefix.size()));
  }
  decimal_sign_ = number_symbol(locale, UNUM_DECIMAL_SEPARATOR_SYMBOL);
  group_sign_ = number_symbol(locale, UNUM_GROUPING_SEPARATOR_SYMBOL);
}

Spellout::~Spellout() = default;

const Spellout* Spellout::of(std::string_view language) {
  static std::mutex mutex;
  static std::map<std::string, Spellout, std::less<>> made;
  const std::scoped_lock lock(mutex);
  auto found = made.find(language);
  if (found == made.end()) {
    const std::string_view region = language.substr(std::min(language.find_first_of("-_"), language.size()));
    found = made.try_emplace(std::string(language), primary_language(language) + std::string(region)).first;
  }
  return found->second.has("numbering") ? &found->second : nullptr;
}

bool Spellout::has(std::string_view form) const { return std::ranges::find(forms_, form) != forms_.end(); }

std::u32string Spellout::spell(std::string_view digits, const std::string& form) const {
  std::int64_t value = 0;
  std::from_chars(digits.begin(), digits.end(), value);
  const std::scoped_lock lock(formats_->mutex);
  return as_plain_words(icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    return unum_formatInt64(formats_->in_form(form, status), value, out, capacity, nullptr, status);
  }));
}

std::u32string Spellout::spell_decimal(const std::string& whole, const std::string& decimals) const {
  const std::string written = whole + '.' + decimals;
  double value = 0;
  std::from_chars(written.data(), written.data() + written.size(), value);
  const std::scoped_lock lock(formats_->mutex);
  return as_plain_words(icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    return unum_formatDouble(formats_->in_form("numbering", status), value, out, capacity, nullptr, status);
  }));
}

std::u32string Spellout::with_unit(const std::u32string& words, const std::string& number,
                                   std::string_view unit) const {
  const std::string skeleton =
      std::string(unit) + " unit-width-full-name latin group-off precision-unlimited";
  const std::scoped_lock lock(formats_->mutex);
  std::u32string phrase = as_plain_words(icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    icu::LocalUNumberFormatterPointer& formatter = formats_->by_skeleton[skeleton];
    if (formatter.isNull()) {
      formatter.adoptInstead(
          unumf_openForSkeletonAndLocale(to_utf16(to_utf32(skeleton)).c_str(), -1, locale_.c_str(), status));
    }
    const icu::LocalUFormattedNumberPointer result(unumf_openResult(status));
    unumf_formatDecimal(formatter.getAlias(), number.data(), std::ssize(number), result.getAlias(), status);
    return unumf_resultToString(result.getAlias(), out, capacity, status);
  }));
  // Some languages have no digits here, as where "two days" is one word.
  const std::size_t first = phrase.find_first_of(U"0123456789");
  if (first == std::u32string::npos) return phrase;
  return phrase.replace(first, phrase.find_last_of(U"0123456789") + 1 - first, words);
}

}  // namespace tacodca::text
