#include "text/transfer.h"

#include <algorithm>

#include "text/english/vocabulary.h"
#include "text/icu.h"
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

}  // namespace

std::optional<std::int32_t> source_symbol(const std::string& symbol, const std::string& input,
                                          const Frontend& source) {
  std::vector<std::string> choices{symbol};
  const bool is_phone = input != "characters" || (symbol.size() > 1 && symbol[0] == '@');
  if (source.settings().input == "flite" && input != "flite") {
    const std::u32string name = to_utf32(input == "characters" && is_phone ? symbol.substr(1) : symbol);
    std::u32string upper = name;
    std::ranges::transform(upper, upper.begin(), uppercase);
    const std::string latin = to_utf8(lowercase(as_latin_letters(name)).substr(0, 1));
    if (!is_phone) {
      choices = {is_letter(name[0]) ? latin : symbol};
    } else {
      choices = {as_arpabet(name), to_utf8(upper), to_utf8(upper) + '1',
                 as_arpabet(decompose(lowercase(name)).substr(0, 1)), symbol};
    }
  }
  for (const std::string& choice : choices) {
    if (const auto id = choice.empty() ? std::nullopt : source.symbols().find(choice)) return id;
  }
  return std::nullopt;
}

}  // namespace tacodca::text
