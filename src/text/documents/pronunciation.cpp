#include "text/documents/pronunciation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/translit.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <unordered_map>

#include "text/alphabets.h"
#include "text/documents/written.h"
#include "text/icu.h"
#include "text/phones.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

std::u32string ipa_of_xsampa(std::u32string_view phones) {
  static const std::unique_ptr<icu::Transliterator> kRules([] {
    UErrorCode status = U_ZERO_ERROR;
    icu::Transliterator* rules = icu::Transliterator::createInstance("XSampa-IPA", UTRANS_FORWARD, status);
    check_icu(status);
    return rules;
  }());
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(to_utf8(phones));
  kRules->transliterate(text);
  return from_utf16({text.getBuffer(), static_cast<std::size_t>(text.length())});
}

/// Each word in braces of its own.
std::string in_braces(std::u32string_view ipa) {
  return fmt::format("{{{}}}", fmt::join(split(to_utf8(ipa), ' '), "} {"));
}

/// Without slashes, brackets and ties, and with the signs that a keyboard lacks for those typed in their
/// place.
std::u32string plain_ipa(std::u32string ipa) {
  std::erase_if(ipa, [](char32_t c) { return is_any_of(c, U"/[]‿\u0361\u035C"); });
  std::ranges::replace(ipa, U'\'', U'ˈ');
  std::ranges::replace(ipa, U':', U'ː');
  return ipa;
}

std::string word_ipa(const Frontend& frontend, const std::string& word) {
  std::string ipa;
  for (const Pronunciation& part : frontend.clean(word).words) ipa += part.ipa;
  return ipa;
}

}  // namespace

Alphabet alphabet_named(std::string_view name) {
  const std::u32string lower = lowercase(to_utf32(trim(name)));
  if (lower == U"ipa") return Alphabet::kIpa;
  if (lower == U"x-sampa") return Alphabet::kXSampa;
  if (is_among(lower, U"arpabet cmu cmu-arpabet x-arpabet x-cmu")) return Alphabet::kArpabet;
  throw std::invalid_argument("give ipa, x-sampa or cmu-arpabet");
}

std::optional<std::string> inline_phones(const Frontend& frontend, std::string_view phones,
                                         Alphabet alphabet) {
  constexpr std::size_t kMaxPhones = 200;
  const std::string& input = frontend.settings().input;
  std::u32string given(trim_spaces(tidy_spacing(to_utf32(phones))));
  if (given.empty() || given.size() > kMaxPhones)
    throw std::invalid_argument(fmt::format("give from 1 to {} characters of phones", kMaxPhones));
  if (input == "phones") return to_utf8(given);
  if (alphabet == Alphabet::kXSampa) given = ipa_of_xsampa(given);
  if (given.find_first_of(U"{}") != std::u32string::npos) throw std::invalid_argument("leave out the braces");

  // A voice of letters knows phones if its lexicon gave it some.
  const std::vector<std::string>& symbols = frontend.symbols().names();
  const auto is_phone = [](const std::string& symbol) { return symbol.size() > 1 && symbol[0] == '@'; };
  if (input == "characters" && std::ranges::none_of(symbols, is_phone)) return std::nullopt;
  const auto is_arpabet = [&](const std::string& symbol) { return is_phone(symbol) && is_upper(symbol[1]); };
  const std::u32string ipa = alphabet == Alphabet::kArpabet ? ipa_of_arpabet(given) : plain_ipa(given);
  if (input == "espeak" || input == "english") return in_braces(as_espeak_writes(ipa));
  if (input == "flite" || std::ranges::any_of(symbols, is_arpabet)) {
    return fmt::format(
        "{{{}}}",
        fmt::join(alphabet == Alphabet::kArpabet ? spaced_tokens(given) : arpabet_of_ipa(ipa), " "));
  }
  return '{' + to_utf8(ipa) + '}';
}

std::vector<Pronunciation> pronounce_written_words(const Frontend& frontend, Sentence sentence) {
  const TextSettings& settings = frontend.settings();
  const Cleaned cleaned = frontend.clean(sentence.piece.raw);
  sentence.piece.tokens = cleaned.tokens;
  std::vector<Pronunciation> words;
  auto spoken = cleaned.words.begin();
  for (const WrittenWord& written : find_written_words(frontend, sentence)) {
    Pronunciation& word = words.emplace_back(Pronunciation{written.text, "", false, written.first_token});
    for (; spoken != cleaned.words.end() && spoken->first_token < written.end_token; ++spoken) {
      word.ipa += (word.ipa.empty() || spoken->spelling == "'s" ? "" : " ") + spoken->ipa;
      word.guessed = word.guessed || spoken->guessed;
    }
    if (settings.input == "espeak" || (settings.input == "phones" && settings.phone_split == "characters")) {
      for (int token = written.first_token; token < written.end_token; ++token)
        word.ipa += cleaned.tokens[token];
    }
  }
  return words;
}

std::vector<GuessedWord> guessed_words(const Frontend& frontend, const Document& document) {
  std::vector<GuessedWord> guessed;
  std::unordered_map<std::string, std::size_t> places;
  for (const Sentence& sentence : document.sentences) {
    for (Pronunciation& word : frontend.clean(sentence.piece.raw).words) {
      if (!word.guessed) continue;
      // A lexicon's entry serves the possessive too.
      const bool is_possessive = word.spelling.ends_with("'s");
      if (is_possessive) word.spelling.resize(word.spelling.size() - 2);
      const auto [place, is_new] = places.emplace(lowercase(word.spelling), guessed.size());
      if (is_new && is_possessive) word.ipa = word_ipa(frontend, word.spelling);
      if (is_new) guessed.push_back({word.spelling, word.ipa});
      ++guessed[place->second].count;
    }
  }
  std::ranges::stable_sort(guessed, std::greater(), &GuessedWord::count);
  return guessed;
}

}  // namespace tacodca::text
