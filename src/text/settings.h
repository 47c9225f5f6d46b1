#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacodca::text {

/// How written text becomes tokens. `resolve_settings` (resolve.h) replaces each "auto".
struct TextSettings {
  std::string input = "characters";  ///< Or "english", "flite", "espeak", or "phones" (in the metadata).
  std::string language = "auto";     ///< A tag such as "en", "en-gb" or "ru"; "und" is none in particular.
  std::string phone_split = "auto";  ///< Given phones part at "spaces" (R EH1 D) or "characters" (ɹˈɛd).
  bool normalize = true;             ///< Spell out numbers, and in English abbreviations too.
  bool lowercase = true;             ///< Phones always keep their case.
  std::filesystem::path lexicon;
  std::vector<std::string> symbols;  ///< A fixed table, without padding. Empty: it comes from the data.
  bool drop_unknown = false;         ///< Leave out symbols that the table lacks, instead of refusing.
  std::string lexicon_encoding = "auto";

  /// Whether the built-in English dictionary gives the tokens: "english" as IPA, and "flite" as ARPAbet.
  bool uses_dictionary() const { return input == "english" || input == "flite"; }

  bool operator==(const TextSettings&) const = default;
};

}  // namespace tacodca::text
