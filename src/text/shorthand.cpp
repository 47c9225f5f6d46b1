#include "text/shorthand.h"

#include <fmt/format.h>
#include <unicode/udat.h>
#include <unicode/uregex.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "text/icu.h"
#include "text/language.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// An ICU regular expression, and what replaces it.
struct Shorthand {
  std::u32string_view languages;
  std::string_view written;
  std::string_view expanded;
};

constexpr std::string_view kRange = R"((?<![-\w])(\d{1,4})-([1-9]\d{0,3})(?![-\d]))";
constexpr std::string_view kEuroCents = R"(\b0,(?:0([2-9])|([1-9]\d)) ?€)";
constexpr std::u32string_view kDayFirstLanguages = U"de es fr it nl pl pt ru";

/// In order, and after the dates.
constexpr Shorthand kShorthands[] = {
    {U"fr", R"(\b0?(\d\d?):00\b(?!:))", "$1 h"},
    {U"fr", R"(\b0?(\d\d?)(?::| ?h ?)(?:0([1-9])|([1-5]\d))\b(?!:))", "$1 h $2$3"},
    {U"fr", R"(\b1(?= (janvier|février|mars|avril|mai|juin|juillet|août|(sept|nov|déc)embre|octobre)\b))",
     "1er"},
    {U"fr", R"(\b[nN][°º] ?(?=\d))", "numéro "},
    {U"fr", R"((?<![/\d])1/2(?![/\d]))", "un demi"},
    {U"fr", kRange, "$1 à $2"},
    {U"fr", kEuroCents, "$1$2 centimes"},
    {U"de", R"(\b0?(\d\d?)[:.]00 Uhr\b)", "$1 Uhr"},
    {U"de", R"(\b0?(\d\d?)[:.](?:0([1-9])|([1-5]\d)) Uhr\b)", "$1 Uhr $2$3"},
    {U"de", R"((?<=\d )Mio\b(\.(?= ))?)", "Millionen"},
    {U"de", R"((?<=\d )Mrd\b(\.(?= ))?)", "Milliarden"},
    {U"de", R"((?<![\d,.])1 (Million|Milliarde)(e?n)?\b)", "eine $1"},
    {U"de", R"((?<![\d,.])1 Uhr\b)", "ein Uhr"},
    {U"de", R"((?<=\d),--?(?= ))", ""},
    {U"de", R"(\b(\d\d?)\.-(\d\d?)\.(?= \p{L}))", "$1. bis zum $2."},
    {U"de", kRange, "$1 bis $2"},
    {U"de", kEuroCents, "$1$2 Cent"},
    {U"es it pt", kRange, "$1 a $2"},
    {U"es", kEuroCents, "$1$2 céntimos"},
    {U"it", kEuroCents, "$1$2 centesimi"},
    {U"ru", R"(\b(\d\d?)(?= ((янва|февра|апре|ма|ию[нл]|(сент|окт|но)яб|декаб)[рл]?я|марта|августа)\b))",
     "$1-го"},
    {U"ru", R"((?<=-го \w{3,8} )(\d{4})\b(?![-\d]| г(ода|\.)))", "$1 года"},
    {U"ru", R"(\b([вВ] \d{4}) (году\b|г\.(?= \P{Lu})|г(?=\.)))", "$1-м году"},
    {U"ru", R"(\b(\d{4}) (года\b|г\.(?= \P{Lu})|г(?=\.)))", "$1-го года"},
    {U"ru", R"(\b(\d{4}) год\b)", "$1-й год"},
    {U"ru", R"((?<=\d )руб\.(?=,| \p{Ll}))", "руб"},
};

struct Rewrite {
  icu::LocalURegularExpressionPointer pattern;
  std::u16string replacement;
};

Rewrite compile_rewrite(std::string_view written, std::u32string_view expanded) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalURegularExpressionPointer pattern(
      uregex_open(to_utf16(to_utf32(written)).c_str(), -1, 0, nullptr, &status));
  check_icu(status);
  return {std::move(pattern), to_utf16(expanded)};
}

/// A date in that month as the language writes it out, with $1 for the day and $2 for the year.
std::u32string long_date(const std::string& language, unsigned month) {
  namespace chrono = std::chrono;
  const chrono::sys_days day = chrono::year(3333) / chrono::month(month) / 11;
  const auto time = static_cast<UDate>(chrono::milliseconds(day.time_since_epoch()).count());
  std::u32string date = icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    const icu::LocalUDateFormatPointer format(
        udat_open(UDAT_NONE, UDAT_LONG, language.c_str(), u"UTC", -1, nullptr, 0, status));
    return udat_format(format.getAlias(), time, out, capacity, nullptr, status);
  });
  date = date.substr(0, date.find(U"3333")) + U"$2";
  return date.replace(date.find(U"11"), 2, U"$1");
}

std::vector<Rewrite> rewrites_for(const std::string& language) {
  std::vector<Rewrite> rewrites;
  for (unsigned month = 1; month <= 12 && is_among(to_utf32(language), kDayFirstLanguages); ++month) {
    const std::string date = fmt::format(R"(\b0?(3[01]|[12]\d|[1-9])[./]0?{}[./](\d{{4}})\b)", month);
    rewrites.push_back(compile_rewrite(date, long_date(language, month)));
  }
  for (const auto& [languages, written, expanded] : kShorthands) {
    if (is_among(to_utf32(language), languages))
      rewrites.push_back(compile_rewrite(written, to_utf32(expanded)));
  }
  return rewrites;
}

}  // namespace

std::u32string expand_shorthand(std::u32string_view text, std::string_view language) {
  std::u32string result(text);
  if (!std::ranges::any_of(text, is_digit)) return result;
  thread_local std::map<std::string, std::vector<Rewrite>> made;  // A pattern holds the text it searches.
  const auto [entry, is_new] = made.try_emplace(primary_language(language));
  if (is_new) entry->second = rewrites_for(entry->first);
  for (const Rewrite& rewrite : entry->second) {
    const std::u16string wide = to_utf16(result);
    result = icu_text([&](UChar* out, int capacity, UErrorCode* status) {
      uregex_setText(rewrite.pattern.getAlias(), wide.data(), std::ssize(wide), status);
      return uregex_replaceAll(rewrite.pattern.getAlias(), rewrite.replacement.c_str(), -1, out, capacity,
                               status);
    });
  }
  return result;
}

}  // namespace tacodca::text
