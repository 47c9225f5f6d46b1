#include "text/language.h"

#include <unicode/uloc.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "text/icu.h"
#include "text/phones.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// Common in English and in no other language, so not "a", "in", "is", "of", "to", "was" or "we".
/// They make up about a quarter of English prose.
constexpr std::u32string_view kEnglishWords =
    U"the and that with this you your have has been from they their there them what which when where who "
    U"how why would could should not were she his him it it's its our about after before into than then "
    U"these those some any other only very just like know think said say says see make made does did don't "
    U"can't i'm i'll because through over out up down now here new first last many much more most little "
    U"great good well way day night morning today year years people thing hello goodbye yes please thank "
    U"thanks press enter number one two three four five seven eight nine twenty hundred thousand again next "
    U"back speak speech voice sentence word words read right each every while still never always off being";

struct CommonWords {
  std::string_view language;
  std::u32string_view words;  ///< Common, and rare in its neighbours: Catalan must not pass for Spanish.
};

constexpr CommonWords kOtherLanguages[] = {
    {"fr",
     U"et est une dans pour pas vous votre nous avec sur au aux du elle ce cette sont était été je c'est "
     U"ont très où être"},
    {"de",
     U"und ist nicht das ein eine ich sie mit auf für sich auch dem zu von wir wird sind aber nach einen "
     U"wurde ihr"},
    {"es",
     U"y los las su sus pero muy más fue hay también cuando él ella usted tiene hasta sin había qué "
     U"puede ya yo"},
    {"it",
     U"che è di della sono gli nel nella anche più questo questa alla dei delle perché molto essere "
     U"aveva degli"},
    {"pt", U"não uma um em com é são você ele muito também mais ao seu sua foi então já isso há"},
    {"nl", U"het een niet ik zijn dat voor naar wij zij hij heeft werd wordt maar ook deze bij mijn"},
    {"pl", U"się nie jest w że był była było przez jego jej już może tylko dla oraz są który która bardzo"},
    {"ru",
     U"что это он она они как был была было его её ее из мы вы ты только когда если уже еще ещё очень "
     U"который и с к"},
    {"tr", U"ve bir bu için çok ile daha değil olarak gibi ama sonra kadar ben şey olan"},
};

using WordCounts = std::unordered_map<std::u32string, std::size_t>;

WordCounts count_words(std::span<const std::string> transcripts) {
  WordCounts counts;
  for (const std::string& transcript : transcripts) {
    for (const Segment& segment : split_inline_phones(to_utf32(transcript))) {
      if (segment.is_phones) continue;
      std::u32string word;
      for (const char32_t c : lowercase(tidy(segment.text)) + U' ') {
        if (is_letter(c) || (c == '\'' && !word.empty())) {
          word += c;
        } else if (!word.empty()) {
          ++counts[word];
          word.clear();
        }
      }
    }
  }
  return counts;
}

struct Matches {
  std::size_t uses = 0;
  std::size_t distinct = 0;
};

Matches matches_of(std::u32string_view words, const WordCounts& counts) {
  Matches matches;
  while (!words.empty()) {
    const std::u32string word(words.substr(0, words.find(' ')));
    if (const auto found = counts.find(word); found != counts.end()) {
      matches.uses += found->second;
      ++matches.distinct;
    }
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return matches;
}

}  // namespace

std::string primary_language(std::string_view language) {
  const std::string tag = lowercase(language.substr(0, language.find_first_of("-_")));
  if (tag == "english") return "en";
  if (tag == "cmn") return "zh";
  std::array<char, ULOC_LANG_CAPACITY> code{};
  UErrorCode status = U_ZERO_ERROR;
  const int length = uloc_getLanguage(tag.c_str(), code.data(), code.size() - 1, &status);
  return U_FAILURE(status) || length == 0 || tag == "auto" ? "und" : code.data();
}

bool is_english(std::string_view language) { return primary_language(language) == "en"; }

bool is_language_tag(std::string_view language) {
  const auto is_ascii_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return language.size() >= 2 && language.size() <= 32 && is_ascii_letter(language[0]) &&
         std::ranges::all_of(
             language, [&](char c) { return is_ascii_letter(c) || is_digit(c) || c == '-' || c == '_'; });
}

std::string language_name(std::string_view language) {
  const std::string locale = primary_language(language);
  return to_utf8(icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    return uloc_getDisplayLanguage(locale.c_str(), "en", out, capacity, status);
  }));
}

std::string identify_language(std::span<const std::string> transcripts) {
  const WordCounts counts = count_words(transcripts);
  std::size_t words = 0;
  std::size_t accented = 0;
  for (const auto& [word, count] : counts) {
    words += count;
    if (std::ranges::any_of(word, [](char32_t c) { return c >= 0x80; })) accented += count;
  }
  const std::size_t english = matches_of(kEnglishWords, counts).uses;
  if (english > accented && english * 16 >= words && accented * 4 <= words) return "en";

  // A neighbour shares a few of the words, however long the text, so a long text must show most of them.
  const std::size_t least_distinct = std::clamp<std::size_t>(counts.size() / 40, 4, 12);
  std::string best = "und";
  std::size_t most = words / 25;
  for (const auto& [language, common] : kOtherLanguages) {
    const Matches matches = matches_of(common, counts);
    if (matches.uses <= most || matches.distinct < least_distinct) continue;
    best = language;
    most = matches.uses;
  }
  return best;
}

}  // namespace tacodca::text
