#include "text/sentence_ends.h"

#include <unicode/ures.h>

#include <algorithm>
#include <map>
#include <set>

#include "text/cursor.h"
#include "text/english/vocabulary.h"
#include "text/icu.h"
#include "text/language.h"
#include "text/numbers.h"
#include "text/tidy.h"

namespace tacodca::text {
namespace {

constexpr std::u32string_view kWesternStops = U".!?…";
constexpr std::u32string_view kOpeningMarks = U"«„([¿¡「『（";

/// Titles that ICU's lists lack, and ordinary words that they have.
constexpr std::u32string_view kMoreTitles =
    U"Mme Mmes Mlle Mlles Mgr Pr Dott Dra Sig Sigg Sra Srta Ud Uds Vd bzw ca им св";
constexpr std::u32string_view kNotAbbreviations =
    U"All Alt Art Bien Kit PIN RAM Rol So Sol Test all am ann art jeu mar mer sol";

/// Whether ICU lists the word, with its dot, as one that ends no sentence. Its own filter would also take any
/// word that merely ends in one, such as "ganz." for "z.".
bool is_abbreviation_in(const std::string& language, const std::u32string& word) {
  static const auto kLists = [] {
    std::map<std::string, std::set<std::u32string>> lists;
    for (const char* locale : {"de", "es", "fr", "it", "pt", "ru"}) {
      UErrorCode status = U_ZERO_ERROR;
      const icu::LocalUResourceBundlePointer list(ures_open("ICUDATA-brkitr", locale, &status));
      const icu::LocalUResourceBundlePointer all(
          ures_getByKey(list.getAlias(), "exceptions", nullptr, &status));
      const icu::LocalUResourceBundlePointer words(
          ures_getByKey(all.getAlias(), "SentenceBreak", nullptr, &status));
      check_icu(status);
      for (int index = 0, length = 0; index < ures_getSize(words.getAlias()); ++index) {
        const UChar* entry = ures_getStringByIndex(words.getAlias(), index, &length, &status);
        const std::u32string written = from_utf16({entry, static_cast<std::size_t>(length)});
        lists[locale].insert(written);
        // With no language named, only what has a capital, as titles do, is safely taken for one.
        if (is_upper(written[0]) && written.size() <= 5) lists["und"].insert(written);
      }
    }
    return lists;
  }();
  const auto list = kLists.find(language);
  if (list == kLists.end() || is_among(word, kNotAbbreviations)) return false;
  return is_among(word, kMoreTitles) || list->second.contains(word + U'.');
}

/// Whether a lone full stop at `dot` belongs to the word before it.
bool is_part_of_word(std::u32string_view text, std::size_t sentence_begin, std::size_t dot,
                     const std::string& language) {
  constexpr std::size_t kLongest = 20;
  std::size_t begin = dot;
  while (begin > sentence_begin && dot - begin < kLongest &&
         (is_word_character(text[begin - 1]) || text[begin - 1] == '.'))
    --begin;
  const std::u32string_view word = text.substr(begin, dot - begin);
  if (word.empty()) return false;
  const bool is_list_item =
      begin == sentence_begin && word.size() <= 2 && std::ranges::all_of(word, is_digit);
  if (is_list_item || (language != "en" && is_dot_before_number(text, dot)) ||
      is_ordinal_dot(text, dot, language))
    return true;
  const bool opener_follows = english::surely_ends_sentence({text, dot + 1});
  if (language != "en" && !(language == "und" && opener_follows) &&
      is_abbreviation_in(language, std::u32string(word)))
    return true;
  const std::u32string lower = lowercase(word);
  if (is_any_of(at(text, begin - 1), U"'’")) return false;
  if (lower.ends_with(U"a.m") || lower.ends_with(U"p.m")) return !is_upper(at(text, dot + 2));
  const bool ends_in_initial =
      (is_upper(word.back()) || is_lower(word.back())) && (word.size() == 1 || word[word.size() - 2] == '.');
  return ends_in_initial && word != U"I" && !(language == "en" && opener_follows);
}

/// The text as ICU should see it: an ellipsis may end a sentence, and so may a dot that no capital follows.
std::u32string with_every_stop_offered(std::u32string_view text) {
  std::u32string offered(text);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t footnote = footnote_length(text, i + 1);
    if (text[i] == U'…' || (text[i] == '.' && (footnote > 0 || !is_word_character(at(text, i + 1)))))
      offered[i] = '!';
    if (is_any_of(text[i], U"-–—")) offered[i] = '*';  // A dash after a stop begins a speech.
    offered.replace(i + 1, footnote, footnote, ' ');
    i += footnote;
  }
  return offered;
}

}  // namespace

bool is_dot_before_number(std::u32string_view text, std::size_t dot) {
  constexpr std::u32string_view kShortened =
      U"abb abs aprox bd blz cap chap ej hfdst kap nr nro núm pag pagg pág págs pp rys str séc tel tél tab "
      U"vol "
      U"гл рис стр табл";
  constexpr std::size_t kLongest = 6;
  std::size_t begin = dot;
  while (dot - begin < kLongest && is_letter(at(text, begin - 1))) --begin;
  return at(text, dot + 1) == ' ' && is_digit(at(text, dot + 2)) &&
         is_among(lowercase(text.substr(begin, dot - begin)), kShortened);
}

std::vector<std::size_t> sentence_ends(std::u32string_view text, const std::vector<bool>& in_form,
                                       std::string_view language) {
  const std::string primary = primary_language(language);
  std::vector<std::size_t> ends;
  std::size_t begin = 0;
  std::size_t looked_at = 0;
  bool has_capitals = false;
  const std::u32string offered = with_every_stop_offered(text);
  for (std::size_t end : icu_breaks(offered, UBRK_SENTENCE)) {
    if (end == text.size()) break;
    for (; looked_at < end; ++looked_at) has_capitals = has_capitals || is_upper(text[looked_at]);
    while (end > begin + 1 && (offered[end - 1] == ' ' || is_any_of(text[end - 1], kOpeningMarks))) --end;
    if (end <= begin) continue;
    std::size_t stop = end - 1;
    while (stop > begin && is_any_of(text[stop], U"\"')]”’“»」』）")) --stop;
    const bool is_lone_stop =
        stop + 1 == end && text[stop] != U'…' && !is_any_of(at(text, stop - 1), kWesternStops);
    end += footnote_length(text, end);
    if (text.substr(end).starts_with(U" »") && !is_word_character(at(text, end + 2)))
      end += 2;  // As French spaces it.

    if (is_any_of(text[stop], kWesternStops) && (text[stop] == '.' || !is_unspaced(at(text, end)))) {
      const char32_t next = at(text, end + 1);
      if (at(text, end) != ' ' || is_any_of(next, U".,;:") || in_form[stop]) continue;
      // `"Stop!" she said` goes on; but someone who types no capitals still means a full stop.
      if (is_lower(next) && (has_capitals || !is_lone_stop)) continue;
      if (is_lone_stop && text[stop] == '.' && is_part_of_word(text, begin, stop, primary)) continue;
    }
    if (end == text.size()) break;
    ends.push_back(end);
    begin = text[end] == ' ' ? end + 1 : end;
    has_capitals = false;
  }
  ends.push_back(text.size());
  return ends;
}

}  // namespace tacodca::text
