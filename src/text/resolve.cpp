#include "text/resolve.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/error.h"
#include "text/alphabets.h"
#include "text/doubts.h"
#include "text/espeak.h"
#include "text/lexicon.h"
#include "text/phones.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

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
  settings.language = identify_language(transcripts);
  const bool by_espeak = settings.input == "espeak";
  if (settings.language == "und" && settings.uses_dictionary()) settings.language = "en";
  if (settings.language == "und" && by_espeak) {
    if (2 * std::ranges::count_if(transcripts, is_written_in_phones) > std::ssize(transcripts))
      throw io::InputError(R"(the transcripts are phones already; set text.input = "phones", not "espeak")");
    throw io::InputError(
        "text.input = \"espeak\" needs a language, and the text does not show which it is; "
        "set text.language to one that `espeak-ng --voices` lists, such as \"fr\"");
  }
  if (settings.language == "und") {
    return "the text does not show its language, so numbers stay as written and I is i in lower case; "
           "set text.language to name it, such as \"en\" or \"tr\"";
  }
  const bool is_in_english = settings.language == "en";
  if (is_in_english && by_espeak) settings.language = "en-us";
  const char* spelled =
      is_in_english ? ", so numbers and abbreviations are spelled out" : ", so numbers are spelled out";
  return fmt::format("the text reads as {}{} (text.language = \"{}\")", language_name(settings.language),
                     settings.normalize ? spelled : "", settings.language);
}

bool has_english_lexicon(const TextSettings& settings) {
  try {
    for (const LexiconEntry& entry : read_lexicon(settings.lexicon, settings.lexicon_encoding)) {
      const std::u32string phones = to_utf32(entry.pronunciation);
      if (!entry.is_respelling && !is_arpabet_only(phones)) arpabet_of_ipa(phones);
    }
  } catch (const io::InputError&) {
    throw;
  } catch (const std::invalid_argument&) {
    return false;
  }
  return true;
}

/// Empty if espeak-ng is the better choice.
std::string reason_against_espeak(const TextSettings& settings, std::span<const std::string> transcripts) {
  constexpr std::u32string_view kSpelledAsSaid =
      U"az cs eo es et eu fi hr hu id it ka ko ms pl ro sk sr sw tr";
  const std::string language = primary_language(settings.language);
  const std::string name = language_name(language);
  if (language == "und") return "espeak-ng needs to be told the language";
  if (is_among(to_utf32(language), kSpelledAsSaid)) return name + " is spelled as it is said";
  if (!settings.lexicon.empty()) return "the lexicon's phones may not be those of espeak-ng";
  for (const std::string& transcript : transcripts) {
    if (const char* limit = espeak_limit(transcript, language)) return limit;
  }
  if (espeak_speaks(settings.language)) return {};
  return fmt::format(
      "no espeak-ng for {} is installed; its phones are learnt from less speech, so run `sudo apt install "
      "espeak-ng`, or your system's equivalent, and then init again",
      name);
}

}  // namespace

ResolvedSettings resolve_settings(TextSettings settings, std::span<const std::string> transcripts) {
  std::string announcement;
  if (settings.input == "phones") {
    if (settings.phone_split == "auto") announcement = resolve_phone_split(settings, transcripts);
  } else if (settings.language == "auto") {
    announcement = resolve_language(settings, transcripts);
  }
  if (settings.uses_dictionary() && !is_english(settings.language)) {
    throw io::InputError(fmt::format(
        R"(text.input = "{}" reads English only, and the language is "{}"; use "espeak" or "characters")",
        settings.input, settings.language));
  }
  return {std::move(settings), std::move(announcement)};
}

ResolvedSettings choose_input(TextSettings settings, std::span<const std::string> transcripts) {
  std::string reason;
  if (!settings.symbols.empty()) {
    reason = "text.symbols is given";
  } else if (!is_english(settings.language)) {
    reason = reason_against_espeak(settings, transcripts);
  } else if (!has_english_lexicon(settings)) {
    reason = "the lexicon's phones are neither ARPAbet nor English IPA";
  }
  settings.input = !reason.empty() ? "characters" : is_english(settings.language) ? "english" : "espeak";
  if (!reason.empty()) return {std::move(settings), "The voice will read letters, because " + reason + '.'};
  std::string announcement =
      fmt::format("The voice will read {}, because {} spelling takes many hours of speech to learn.",
                  settings.uses_dictionary() ? "phones from the built-in dictionary"
                                             : "phones from espeak-ng, and need it to speak",
                  language_name(settings.language));
  return {std::move(settings), std::move(announcement)};
}

}  // namespace tacodca::text
