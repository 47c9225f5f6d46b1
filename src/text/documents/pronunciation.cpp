#include "text/documents/pronunciation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/translit.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "text/icu.h"
#include "text/phones.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

struct EnglishPhone {
  std::u32string_view arpabet;
  std::u32string_view ipa;  ///< Its spellings; espeak-ng's is the first.
};

// clang-format off
constexpr EnglishPhone kEnglishVowels[] = {
    {U"AA", U"ɑː ɑ ɒ a"}, {U"AE", U"æ"},   {U"AH", U"ʌ ə ɐ"}, {U"AO", U"ɔː ɔ"},  {U"AW", U"aʊ"},
    {U"AY", U"aɪ"},       {U"EH", U"ɛ e"}, {U"EY", U"eɪ eː"}, {U"IH", U"ɪ ᵻ ɨ"}, {U"IY", U"iː i"},
    {U"OW", U"oʊ əʊ o"},  {U"OY", U"ɔɪ"},  {U"UH", U"ʊ"},     {U"UW", U"uː u"},
    {U"ER", U"ɜː ɜ ɝ ɚ ɜːr ɜːɹ ɜr ɜɹ ər əɹ ə˞ ɜ˞"}};
constexpr EnglishPhone kEnglishConsonants[] = {
    {U"B", U"b"}, {U"CH", U"tʃ ʧ"}, {U"D", U"d ɾ"},  {U"DH", U"ð"},   {U"F", U"f"},  {U"G", U"ɡ g"},
    {U"HH", U"h"}, {U"JH", U"dʒ ʤ"}, {U"K", U"k x"}, {U"L", U"l ɫ"},  {U"M", U"m"},  {U"N", U"n"},
    {U"NG", U"ŋ"}, {U"P", U"p"},    {U"R", U"ɹ r ɻ"}, {U"S", U"s"},   {U"SH", U"ʃ"}, {U"T", U"t ʔ"},
    {U"TH", U"θ"}, {U"V", U"v"},    {U"W", U"w ʍ"},  {U"Y", U"j"},    {U"Z", U"z"},  {U"ZH", U"ʒ"}};
// clang-format on

constexpr std::u32string_view kIpaVowels = U"aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻ";
constexpr char32_t kSyllabic = 0x0329;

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

std::u32string ipa_of_arpabet(std::u32string_view phones) {
  std::u32string ipa;
  for (const std::string& written : spaced_tokens(phones)) {
    std::u32string name = to_utf32(written);
    std::ranges::transform(name, name.begin(), uppercase);
    if (name == U"AH0" || name == U"AX" || name == U"ER0") {
      ipa += name == U"ER0" ? U'ɚ' : U'ə';
      continue;
    }
    if (is_any_of(name.back(), U"12")) ipa += name.back() == '1' ? U'ˈ' : U'ˌ';
    if (is_any_of(name.back(), U"012")) name.pop_back();
    const auto* phone = std::ranges::find(kEnglishVowels, name, &EnglishPhone::arpabet);
    if (phone == std::end(kEnglishVowels)) {
      phone = std::ranges::find(kEnglishConsonants, name, &EnglishPhone::arpabet);
      if (phone == std::end(kEnglishConsonants))
        throw std::invalid_argument(fmt::format(R"("{}" is not ARPAbet; write as in "R EH1 D")", written));
    }
    ipa += phone->ipa.substr(0, phone->ipa.find(' '));
  }
  return ipa;
}

/// Takes the longest spelling of a phone from the start of `ipa`, and returns the phone, or null.
const EnglishPhone* take_english_phone(std::u32string_view& ipa, std::span<const EnglishPhone> table) {
  for (std::size_t length = std::min<std::size_t>(ipa.size(), 3); length > 0; --length) {
    for (const EnglishPhone& phone : table) {
      if (!is_among(ipa.substr(0, length), phone.ipa)) continue;
      ipa.remove_prefix(length);
      return &phone;
    }
  }
  return nullptr;
}

/// With no stress mark at all, the first full vowel is stressed.
std::vector<std::string> arpabet_of_ipa(std::u32string_view ipa) {
  std::vector<std::string> phones;
  bool lacks_stress = ipa.find_first_of(U"ˈˌ") == std::u32string_view::npos;
  char stress = '0';
  while (!ipa.empty()) {
    const char32_t c = ipa.front();
    if (const EnglishPhone* vowel = take_english_phone(ipa, kEnglishVowels)) {
      const bool is_schwa = is_any_of(c, U"əɐɚᵻ") && vowel->arpabet != U"OW";
      if (!is_schwa && std::exchange(lacks_stress, false)) stress = '1';
      phones.push_back(to_utf8(vowel->arpabet) + std::exchange(stress, '0'));
    } else if (const EnglishPhone* consonant = take_english_phone(ipa, kEnglishConsonants)) {
      if (ipa.starts_with(kSyllabic)) phones.emplace_back("AH0");
      phones.push_back(to_utf8(consonant->arpabet));
    } else if (is_mark(c) || is_modifier_letter(c) || is_any_of(c, U" .")) {
      if (is_any_of(c, U"ˈˌ")) stress = c == U'ˈ' ? '1' : '2';
      ipa.remove_prefix(1);
    } else {
      throw std::invalid_argument(fmt::format(
          R"(this voice has English phones only, and none for "{}"; write the nearest)", to_utf8(c)));
    }
  }
  return phones;
}

/// espeak-ng marks stress at the vowel, where dictionaries mark it at the syllable, and it parts no
/// syllables.
std::string as_espeak_writes(std::u32string_view ipa) {
  std::u32string phones = U"{";
  char32_t stress = 0;
  for (const char32_t c : ipa) {
    if (is_any_of(c, U"ˈˌ")) {
      stress = c;
    } else if (c != '.') {
      if (stress != 0 && is_any_of(decompose({&c, 1})[0], kIpaVowels)) phones += std::exchange(stress, 0);
      phones += c == ' ' ? U"} {" : std::u32string{c == 'g' ? U'ɡ' : c};
    }
  }
  return to_utf8(phones) + '}';
}

/// Without slashes, brackets and ties, and with the signs that a keyboard lacks for those typed in their
/// place.
std::u32string plain_ipa(std::u32string ipa) {
  std::erase_if(ipa, [](char32_t c) { return is_any_of(c, U"/[]‿\u0361\u035C"); });
  std::ranges::replace(ipa, U'\'', U'ˈ');
  std::ranges::replace(ipa, U':', U'ː');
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
  constexpr std::size_t kMostPhones = 200;
  const std::string& input = frontend.settings().input;
  std::u32string given(trim_spaces(tidy_spacing(to_utf32(phones))));
  if (given.empty() || given.size() > kMostPhones)
    throw std::invalid_argument(fmt::format("give from 1 to {} characters of phones", kMostPhones));
  if (input == "phones") return to_utf8(given);
  if (alphabet == Alphabet::kXSampa) given = ipa_of_xsampa(given);
  if (given.find_first_of(U"{}") != std::u32string::npos) throw std::invalid_argument("leave out the braces");

  // A voice of letters knows phones if its lexicon gave it some.
  const std::vector<std::string>& symbols = frontend.symbols().names();
  const auto is_phone = [](const std::string& symbol) { return symbol.size() > 1 && symbol[0] == '@'; };
  if (input == "characters" && std::ranges::none_of(symbols, is_phone)) return std::nullopt;
  const auto is_arpabet = [&](const std::string& symbol) { return is_phone(symbol) && is_upper(symbol[1]); };
  const std::u32string ipa = alphabet == Alphabet::kArpabet ? ipa_of_arpabet(given) : plain_ipa(given);
  if (input == "espeak") return as_espeak_writes(ipa);
  if (input == "flite" || std::ranges::any_of(symbols, is_arpabet)) {
    return fmt::format(
        "{{{}}}",
        fmt::join(alphabet == Alphabet::kArpabet ? spaced_tokens(given) : arpabet_of_ipa(ipa), " "));
  }
  return '{' + to_utf8(ipa) + '}';
}

}  // namespace tacodca::text
