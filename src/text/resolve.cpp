#include "text/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "io/error.h"
#include "text/phones.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// Common in English and in no other language, so not "a", "in", "is", "of", "to", "was" or "we".
/// They make up about a quarter of English prose.
constexpr std::string_view kEnglishWords =
    "the and that with this you your have has been from they their there them what which when where who how "
    "why would could should not were she his him it it's its our about after before into than then these "
    "those some any other only very just like know think said say says see make made does did don't can't "
    "i'm i'll because through over out up down now here new first last many much more most little great "
    "good well way day night morning today year years people thing hello goodbye yes please thank thanks "
    "press enter number one two three four five seven eight nine twenty hundred thousand again next back "
    "speak speech voice sentence word words read right each every while still never always off being";

bool reads_as_english(std::span<const std::string> transcripts) {
  static const auto kWords = [] {
    const auto words = split(kEnglishWords, ' ');
    return std::unordered_set<std::string_view>(words.begin(), words.end());
  }();
  std::size_t words = 0;
  std::size_t english_words = 0;
  std::size_t accented_words = 0;
  for (const std::string& transcript : transcripts) {
    for (const Segment& segment : split_inline_phones(to_utf32(transcript))) {
      if (segment.is_phones) continue;
      std::u32string word;
      for (const char32_t c : lowercase(tidy(segment.text)) + U' ') {
        if (is_letter(c) || (c == '\'' && !word.empty())) {
          word += c;
        } else if (!word.empty()) {
          const std::string utf8 = to_utf8(word);
          ++words;
          english_words += kWords.count(utf8);
          if (utf8.size() > word.size()) ++accented_words;
          word.clear();
        }
      }
    }
  }
  return english_words > accented_words && english_words * 16 >= words && accented_words * 4 <= words;
}

std::string resolve_phone_split(TextSettings& settings, std::span<const std::string> transcripts) {
  PhoneSplitGuess guess;
  for (const std::string& transcript : transcripts) guess.add(to_utf32(transcript));
  settings.phone_split = guess.spaces_part_words() ? "characters" : "spaces";
  return fmt::format("{} (text.phone_split = \"{}\")",
                     guess.spaces_part_words()
                         ? "the phones read as whole words, so each character is a token"
                         : "the phones are read as tokens between spaces",
                     settings.phone_split);
}

std::string resolve_language(TextSettings& settings, std::span<const std::string> transcripts) {
  if (reads_as_english(transcripts)) {
    settings.language = settings.input == "espeak" ? "en-us" : "en";
    return fmt::format("the text reads as English{} (text.language = \"{}\")",
                       settings.normalize ? ", so numbers and abbreviations are spelled out" : "",
                       settings.language);
  }
  if (settings.input == "espeak") {
    throw io::InputError(
        "text.input = \"espeak\" needs a language, and the text does not read as English; "
        "set text.language to one that `espeak-ng --voices` lists, such as \"fr\"");
  }
  settings.language = "und";
  return "the text does not read as English, so numbers stay as written (if it is English, set text.language "
         "= \"en\")";
}

}  // namespace

ResolvedSettings resolve_settings(TextSettings settings, std::span<const std::string> transcripts) {
  std::string announcement;
  if (settings.input == "phones") {
    if (settings.phone_split == "auto") announcement = resolve_phone_split(settings, transcripts);
  } else if (settings.language == "auto") {
    announcement = resolve_language(settings, transcripts);
  }
  return {std::move(settings), std::move(announcement)};
}

bool is_english(std::string_view language) {
  const std::string primary = lowercase(language.substr(0, language.find_first_of("-_")));
  return primary == "en" || primary == "eng" || primary == "english";
}

bool is_language_tag(std::string_view language) {
  const auto is_ascii_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return language.size() >= 2 && language.size() <= 32 && is_ascii_letter(language[0]) &&
         std::ranges::all_of(
             language, [&](char c) { return is_ascii_letter(c) || is_digit(c) || c == '-' || c == '_'; });
}

}  // namespace tacodca::text
