#include "text/alphabets.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "text/phones.h"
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
    {U"ER", U"ɜː ɜ ɝ ɚ ɚɹ ɜːr ɜːɹ ɜr ɜɹ ər əɹ ə˞ ɜ˞"}};
constexpr EnglishPhone kEnglishConsonants[] = {
    {U"B", U"b"}, {U"CH", U"tʃ ʧ"}, {U"D", U"d"},    {U"DH", U"ð"},   {U"F", U"f"},  {U"G", U"ɡ g"},
    {U"HH", U"h"}, {U"JH", U"dʒ ʤ"}, {U"K", U"k x"}, {U"L", U"l ɫ"},  {U"M", U"m"},  {U"N", U"n"},
    {U"NG", U"ŋ"}, {U"P", U"p"},    {U"R", U"ɹ r ɻ"}, {U"S", U"s"},   {U"SH", U"ʃ"}, {U"T", U"t ʔ ɾ"},
    {U"TH", U"θ"}, {U"V", U"v"},    {U"W", U"w ʍ"},  {U"Y", U"j"},    {U"Z", U"z"},  {U"ZH", U"ʒ"}};
// clang-format on

constexpr char32_t kSyllabic = 0x0329;

struct ArpabetPhone {
  const EnglishPhone* phone = nullptr;  ///< Null for what is not ARPAbet.
  char stress = 0;                      ///< '0', '1' or '2' for a vowel, which need not be written with one.
};

ArpabetPhone parse_arpabet(const std::string& written) {
  std::u32string name = to_utf32(written);
  std::ranges::transform(name, name.begin(), uppercase);
  const auto* consonant = std::ranges::find(kEnglishConsonants, name, &EnglishPhone::arpabet);
  if (consonant != std::end(kEnglishConsonants)) return {consonant};
  char stress = is_among(name, U"AH AX ER IH") ? '0' : '1';
  if (is_any_of(name.back(), U"012")) {
    stress = static_cast<char>(name.back());
    name.pop_back();
  }
  const auto* vowel = std::ranges::find(kEnglishVowels, name == U"AX" ? U"AH" : name, &EnglishPhone::arpabet);
  return {vowel == std::end(kEnglishVowels) ? nullptr : vowel, stress};
}

/// Takes the longest spelling of a phone from the start of `ipa`, and returns the phone, or null.
const EnglishPhone* take_english_phone(std::u32string_view& ipa) {
  static const auto kBySpelling = [] {
    std::unordered_map<std::u32string, const EnglishPhone*> phones;
    for (const auto table : {std::span<const EnglishPhone>(kEnglishVowels), {kEnglishConsonants}}) {
      for (const EnglishPhone& phone : table) {
        for (const std::string& spelling : spaced_tokens(phone.ipa)) phones[to_utf32(spelling)] = &phone;
      }
    }
    return phones;
  }();
  for (std::size_t length = std::min<std::size_t>(ipa.size(), 3); length > 0; --length) {
    const auto found = kBySpelling.find(std::u32string(ipa.substr(0, length)));
    if (found == kBySpelling.end()) continue;
    ipa.remove_prefix(length);
    return found->second;
  }
  return nullptr;
}

}  // namespace

bool is_ipa_vowel(char32_t c) { return is_any_of(c, U"aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻ"); }

bool is_arpabet(std::u32string_view text) {
  for (std::size_t i = 2; i < text.size(); ++i) {
    if (is_any_of(text[i], U"012") && is_any_of(text[i - 2], U"AEIOU") && is_upper(text[i - 1])) return true;
  }
  return false;
}

bool is_surely_phones(std::u32string_view text) {
  return is_arpabet(text) || std::ranges::any_of(text, [](char32_t c) { return c >= U'ɐ' && c <= U'ː'; });
}

bool is_arpabet_only(std::u32string_view phones) {
  return std::ranges::all_of(spaced_tokens(phones), [](const std::string& written) {
    return parse_arpabet(written).phone != nullptr;
  });
}

std::string as_flite_phone(const std::string& written) {
  const auto [phone, stress] = parse_arpabet(written);
  if (phone == nullptr) return written;
  return to_utf8(phone->arpabet) + (stress == 0 ? "" : stress == '0' ? "0" : "1");
}

std::u32string ipa_of_arpabet(std::u32string_view phones) {
  std::u32string ipa;
  for (const std::string& written : spaced_tokens(phones)) {
    const auto [phone, stress] = parse_arpabet(written);
    if (phone == nullptr)
      throw std::invalid_argument(fmt::format(R"("{}" is not ARPAbet; write as in "R EH1 D")", written));
    if (stress == '0' && is_among(phone->arpabet, U"AH ER IY")) {
      ipa += phone->arpabet == U"AH" ? U'ə' : phone->arpabet == U"ER" ? U'ɚ' : U'i';
      continue;
    }
    if (is_any_of(written.back(), U"12")) ipa += stress == '1' ? U'ˈ' : U'ˌ';
    ipa += phone->ipa.substr(0, phone->ipa.find(' '));
  }
  return ipa;
}

std::vector<std::string> arpabet_of_ipa(std::u32string_view ipa, bool needs_stress) {
  std::vector<std::string> phones;
  bool lacks_stress = needs_stress && ipa.find_first_of(U"ˈˌ") == std::u32string_view::npos;
  char stress = '0';
  while (!ipa.empty()) {
    const char32_t c = ipa.front();
    const EnglishPhone* phone = take_english_phone(ipa);
    if (phone != nullptr && is_ipa_vowel(c)) {
      const bool is_schwa = is_any_of(c, U"əɐɚᵻ") && phone->arpabet != U"OW";
      if (!is_schwa && std::exchange(lacks_stress, false)) stress = '1';
      phones.push_back(to_utf8(phone->arpabet) + std::exchange(stress, '0'));
    } else if (phone != nullptr) {
      if (ipa.starts_with(kSyllabic)) phones.emplace_back("AH0");
      phones.push_back(to_utf8(phone->arpabet));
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

std::u32string as_espeak_writes(std::u32string_view ipa) {
  std::u32string phones;
  char32_t stress = 0;
  for (const char32_t c : ipa) {
    if (is_any_of(c, U"ˈˌ")) {
      stress = c;
    } else if (c != '.') {
      if (stress != 0 && is_ipa_vowel(decompose({&c, 1})[0])) phones += std::exchange(stress, 0);
      phones += c == 'g' ? U'ɡ' : c;
    }
  }
  return phones;
}

}  // namespace tacodca::text
