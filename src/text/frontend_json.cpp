// Frontend::to_json and Frontend::from_json.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "io/error.h"
#include "text/espeak.h"
#include "text/frontend.h"
#include "text/language.h"
#include "text/lexicon.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Json = nlohmann::json;

/// Raise it with any change but a correction that gives a stored voice other tokens, and keep the old rule
/// for older voices. Version 2 added the input "flite", and version 3 "english".
constexpr int kVersion = 3;

[[noreturn]] void refuse(std::string_view reason) {
  throw io::InputError(fmt::format("the voice's text set-up is damaged: {}", reason));
}

TextSettings settings_in(const Json& root) {
  TextSettings settings;
  root.at("input").get_to(settings.input);
  root.at("language").get_to(settings.language);
  root.at("phone_split").get_to(settings.phone_split);
  root.at("normalize").get_to(settings.normalize);
  root.at("lowercase").get_to(settings.lowercase);
  root.at("drop_unknown").get_to(settings.drop_unknown);
  if (!is_among(to_utf32(settings.input), U"characters english flite phones espeak")) {
    refuse("its input is not characters, english, flite, phones or espeak");
  }
  if (!is_language_tag(settings.language)) refuse("its language is not a language tag");
  return settings;
}

std::vector<LexiconEntry> lexicon_in(const Json& root) {
  std::vector<LexiconEntry> entries;
  for (const Json& row : root.at("lexicon")) {
    entries.push_back({row.at(0).get<std::string>(), row.at(1).get<std::string>(), row.at(2).get<bool>()});
    constexpr std::size_t kMaxBytesPerCharacter = 4;
    if (entries.back().pronunciation.size() > kMaxBytesPerCharacter * kMaxPronunciationLength) {
      refuse("a pronunciation in its lexicon is too long");
    }
  }
  return entries;
}

}  // namespace

std::string Frontend::to_json() const {
  Json lexicon = Json::array();
  for (const LexiconEntry& entry : lexicon_->entries()) {
    lexicon.push_back(Json::array({entry.word, entry.pronunciation, entry.is_respelling}));
  }
  Json root{{"version", kVersion},
            {"input", settings_.input},
            {"language", settings_.language},
            {"phone_split", settings_.phone_split},
            {"normalize", settings_.normalize},
            {"lowercase", settings_.lowercase},
            {"drop_unknown", settings_.drop_unknown},
            {"lexicon", std::move(lexicon)},
            {"symbols", std::vector(symbols_.names().begin() + 1, symbols_.names().end())}};
  if (settings_.input == "espeak") {
    root["espeak_version"] = trained_espeak_version_.empty() ? espeak_version() : trained_espeak_version_;
  }
  return root.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Frontend Frontend::from_json(std::string_view json) {
  const Json root = Json::parse(json, nullptr, false);
  if (!root.is_object()) refuse("it is not a JSON object");
  try {
    if (!root.at("version").is_number_unsigned()) refuse("its version is not a whole number");
    if (const auto version = root.at("version").get<std::uint64_t>(); version > kVersion) {
      throw io::InputError(fmt::format(
          "the voice's text set-up has version {}, newer than this program reads (up to {}); update tacodca",
          version, kVersion));
    }
    Frontend frontend(settings_in(root));
    frontend.lexicon_ = std::make_shared<const Lexicon>(lexicon_in(root));
    frontend.symbols_ = SymbolTable(root.at("symbols").get<std::vector<std::string>>());
    frontend.trained_espeak_version_ = root.value("espeak_version", "");
    return frontend;
  } catch (const Json::exception& error) {
    refuse(error.what());
  }
}

}  // namespace tacodca::text
