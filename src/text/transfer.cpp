#include "text/transfer.h"

#include <algorithm>

#include "text/alphabets.h"
#include "text/english/vocabulary.h"
#include "text/icu.h"
#include "text/language.h"
#include "text/nearest.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// IPA, and the usual names of a pause.
// clang-format off
constexpr english::Expansion kAsArpabet[] = {
    {U"a ɑ ɒ", "AA1"}, {U"æ", "AE1"},   {U"ʌ ɐ œ", "AH1"}, {U"ə ɘ ɵ", "AH0"}, {U"ɔ", "AO1"},  {U"ɛ", "EH1"},
    {U"ɜ ø", "ER1"},   {U"ɚ", "ER0"},   {U"e", "EY1"},     {U"ɪ ɨ ʏ", "IH1"}, {U"ᵻ", "IH0"},  {U"i", "IY1"},
    {U"o", "OW1"},     {U"ʊ ɯ", "UH1"}, {U"u y ʉ", "UW1"}, {U"b β", "B"},     {U"d ɾ ɖ", "D"}, {U"ð", "DH"},
    {U"f", "F"},       {U"g ɡ ɣ", "G"}, {U"h x χ ɦ", "HH"}, {U"k q", "K"},    {U"l ɫ ɭ ʎ", "L"}, {U"m ɱ", "M"},
    {U"n ɲ ɳ", "N"},   {U"ŋ", "NG"},    {U"p", "P"},       {U"r ɹ ʁ ʀ ɻ", "R"}, {U"s", "S"},  {U"ʃ ʂ ɕ ç", "SH"},
    {U"t ʈ ʔ c", "T"}, {U"θ", "TH"},    {U"v ʋ", "V"},     {U"w ɥ ʍ", "W"},   {U"j ʲ ʝ", "Y"}, {U"z", "Z"},
    {U"ʒ ʐ ʑ", "ZH"},  {U"pau sil sp", ","}};
// clang-format on

std::string as_arpabet(std::u32string_view phone) {
  const char* arpabet = english::expansion_of(phone, kAsArpabet);
  return arpabet == nullptr ? "" : arpabet;
}

std::vector<std::string> among_arpabet(std::u32string_view phone) {
  std::u32string upper(phone);
  std::ranges::transform(upper, upper.begin(), uppercase);
  return {as_arpabet(phone), to_utf8(upper), to_utf8(upper) + '1',
          as_arpabet(decompose(lowercase(phone)).substr(0, 1))};
}

std::vector<std::string> among_ipa(std::u32string phone, const Frontend& source) {
  if (as_arpabet(phone) == ",") return {","};
  if (is_arpabet_only(phone) && (phone.size() > 1 || is_upper(phone[0]))) {
    phone = ipa_of_arpabet(phone);
    std::erase_if(phone, is_modifier_letter);
  }
  Cleaned nearest{.tokens = {to_utf8(lowercase(phone))}};
  fit_to_voice(source, nearest);
  return nearest.tokens;
}

/// A voice of IPA has English letters as capitals. Other languages' letters mostly sound as they do in IPA.
std::vector<std::string> letter_among_ipa(char32_t latin, const TextSettings& settings,
                                          const Frontend& source) {
  std::vector<std::string> choices = among_ipa({is_any_of(latin, U"cq") ? U'k' : latin}, source);
  if (is_english(settings.language)) choices.insert(choices.begin(), to_utf8(uppercase(latin)));
  return choices;
}

}  // namespace

std::vector<std::string> symbols_to_inherit(const TextSettings& settings, const Frontend& source,
                                            bool knows_letters) {
  const bool has_ipa = source.settings().input == "english";
  std::vector<std::string> symbols;
  for (const std::string& symbol : std::span(source.symbols().names()).subspan(1)) {
    const std::u32string name = to_utf32(symbol);
    const bool is_sign = !is_word_character(name[0]);
    const bool is_a_letter = !is_sign && is_upper(name[0]) == has_ipa;  // See Frontend::letters_of.
    if (settings.input == source.settings().input ||
        (has_ipa && settings.input == "espeak" && !is_a_letter) ||
        (has_ipa && settings.input == "flite" && is_sign)) {
      symbols.push_back(symbol);
    } else if (settings.input == "characters" && knows_letters && (is_sign || is_a_letter)) {
      symbols.push_back(to_utf8(lowercase(name)));
    }
  }
  return symbols;
}

std::optional<std::int32_t> source_symbol(const std::string& symbol, const TextSettings& settings,
                                          const Frontend& source) {
  std::vector<std::string> choices;
  const bool is_marked = settings.input == "characters" && symbol.size() > 1 && symbol[0] == '@';
  const std::u32string name = to_utf32(is_marked ? symbol.substr(1) : symbol);
  const std::u32string latin = lowercase(as_latin_letters(name)).substr(0, 1);
  const bool has_ipa = source.settings().input == "english";
  if (!source.settings().uses_dictionary() ||
      (settings.input == source.settings().input && source.symbols().find(symbol))) {
    // The symbol itself.
  } else if (settings.input != "characters" || is_marked) {
    choices = has_ipa ? among_ipa(name, source) : among_arpabet(name);
  } else if (is_letter(name[0]) && !latin.empty()) {
    choices = has_ipa ? letter_among_ipa(latin[0], settings, source) : std::vector{to_utf8(latin)};
  }
  choices.push_back(symbol);
  for (const std::string& choice : choices) {
    if (const auto id = choice.empty() ? std::nullopt : source.symbols().find(choice)) return id;
  }
  return std::nullopt;
}

}  // namespace tacodca::text
