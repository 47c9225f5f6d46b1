#include "text/doubts.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "text/alphabets.h"
#include "text/english.h"
#include "text/language.h"
#include "text/numbers.h"
#include "text/phones.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

std::u32string writing_of(std::string_view transcript) {
  std::u32string writing;
  for (const Segment& segment : split_inline_phones(to_utf32(transcript)))
    writing += segment.is_phones ? U" " : segment.text;
  return tidy(writing);
}

bool is_han(char32_t c) { return u_hasBinaryProperty(static_cast<UChar32>(c), UCHAR_IDEOGRAPHIC) != 0; }

/// A sign between letters, as `ma³y` for `mały` or `naÃ¯ve` for `naïve`. Such text is valid Windows-1252.
std::u32string misread_letters(std::u32string_view text) {
  constexpr std::u32string_view kSigns = U"¡¢£¤¥¦§¨©ª¬¯±³¶¸¹¼¾¿";
  for (std::size_t place = 1; place + 1 < text.size(); ++place) {
    if (kSigns.find(text[place]) != std::u32string_view::npos && is_letter(text[place - 1]) &&
        is_letter(text[place + 1]))
      return std::u32string(text.substr(place - 1, 3));
  }
  return {};
}

}  // namespace

bool is_written_in_phones(std::string_view transcript) {
  // Not ə, ɛ, ɔ or ŋ, which some languages spell with.
  constexpr std::u32string_view kOnlyInIpa = U"ˈˌːɐɑɒɚɜɡɪɹɾʁʃʊʌʒʔ";
  std::u32string writing = writing_of(transcript);
  if (writing.find_first_of(kOnlyInIpa) != std::u32string::npos) return true;
  std::erase_if(writing, is_punctuation);
  return std::ranges::any_of(writing, is_digit) && is_arpabet_only(writing);
}

const char* espeak_limit(std::string_view transcript, std::string_view language) {
  const std::string primary = primary_language(language);
  const std::u32string writing = writing_of(transcript);
  if (primary == "ja" && std::ranges::any_of(writing, is_han))
    return R"(espeak-ng cannot read kanji, and says "Chinese letter" in English; write the transcripts in kana)";
  if (primary == "zh") {
    return R"(espeak-ng's IPA does not keep Mandarin's tones apart; write pinyin with tone numbers (ma1 ma4), )"
           R"(and set text.input = "phones")";
  }
  if (primary == "ru" && writing.find(U'\u0301') != std::u32string::npos)
    return R"(espeak-ng ignores stress marks in Russian; text.input = "characters" keeps them)";
  return nullptr;
}

std::vector<Doubt> doubts_about(std::string_view transcript, const TextSettings& settings) {
  if (settings.input == "phones") return {};
  if (settings.input != "characters" && is_written_in_phones(transcript)) {
    return {
        {"phones_as_words",
         fmt::format(R"(the transcript is in phones, which text.input = "{}" reads as the names of letters; )"
                     R"(set text.input = "phones")",
                     settings.input)}};
  }
  std::vector<Doubt> doubts;
  if (const std::u32string letters = misread_letters(to_utf32(transcript)); !letters.empty()) {
    doubts.push_back({"misread_encoding",
                      fmt::format(R"("{}" looks like text in another encoding; save the file as UTF-8, or )"
                                  R"(name it, as in data.encoding = "windows-1250")",
                                  to_utf8(letters))});
  }
  if (const char* limit = settings.input == "espeak" ? espeak_limit(transcript, settings.language) : nullptr)
    doubts.push_back({"espeak_limit", limit});

  const std::u32string writing = writing_of(transcript);
  if (!settings.normalize || !std::ranges::any_of(writing, is_digit)) return doubts;
  const std::vector<std::u32string> numbers = is_english(settings.language)
                                                  ? uncertain_english_numbers(writing)
                                                  : spell_numbers(writing, settings.language).uncertain;
  if (numbers.empty()) return doubts;
  constexpr std::size_t kLongestShown = 40;
  doubts.push_back(
      {"uncertain_number",
       fmt::format("the number \"{}\" has more than one reading in {}; spell it out as it was spoken",
                   to_utf8(numbers[0].substr(0, kLongestShown)), language_name(settings.language))});
  return doubts;
}

}  // namespace tacodca::text
