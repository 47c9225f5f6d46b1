#include "onnx/host_files.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "data/speaker_names.h"
#include "text/alphabets.h"
#include "text/english/dictionary.h"
#include "text/language.h"
#include "text/unicode.h"

namespace tacodca::onnx {
namespace {

/// docs/formats.md describes the files.
constexpr int kExportVersion = 1;
constexpr std::u32string_view kLongPronouns =
    U"another anybody anything children everybody everyone everything somebody someone something tomorrow "
    U"tonight";

/// Piper chooses espeak-ng's voice by the name of its file, which has a region only where there are several.
std::string espeak_voice(const text::TextSettings& settings) {
  std::string tag = text::lowercase(settings.language);
  std::ranges::replace(tag, '_', '-');
  const std::u32string start = text::to_utf32(tag.substr(0, 5));
  if (settings.uses_dictionary())
    return settings.input == "english" && text::is_among(start, U"en-gb en-uk en-au en-nz en-za") ? "en"
                                                                                                  : "en-us";
  const std::string language = text::primary_language(tag);
  const bool names_a_file =
      text::is_among(start, U"en-us en-02 es-41 fr-be fr-ch pt-br ru-lv") || std::ranges::count(tag, '-') > 1;
  if (names_a_file) return tag;
  return language == "zh" ? "cmn" : language == "no" ? "nb" : language;
}

/// The words that a lexicon is to hold, in lower case.
std::set<std::string> lexicon_words(const text::Frontend& frontend) {
  std::set<std::string> words{"%", "&", "+", "=", "@", "°"};
  const std::vector<std::string> dictionary = text::english::dictionary_words();
  words.insert(dictionary.begin(), dictionary.end());
  // The dictionary leaves "'s" to a rule. It mostly follows a pronoun, a short name or a noun that has a
  // plural.
  for (const std::string& word : dictionary) {
    const bool has_plural =
        words.contains(word + 's') || words.contains(word.substr(0, word.size() - 1) + "ies");
    if (word.size() <= 6 || has_plural || text::is_among(text::to_utf32(word), kLongPronouns))
      words.insert(word + "'s");
  }
  for (int number = 0; number <= 9999; ++number) words.insert(std::to_string(number));
  for (int number = 0; number <= 99; ++number) {
    constexpr const char* kOrdinals[] = {"th", "st", "nd", "rd"};
    words.insert(fmt::format("{:02}", number));
    words.insert(
        fmt::format("{}{}", number, kOrdinals[number / 10 == 1 || number % 10 > 3 ? 0 : number % 10]));
  }
  const nlohmann::json stored = nlohmann::json::parse(frontend.to_json());
  for (const nlohmann::json& entry : stored.at("lexicon")) {
    const std::string word = entry.at(0);
    words.insert({word, word + "'s"});
  }
  // sherpa-onnx looks up only what lies between spaces and signs.
  std::erase_if(words,
                [](const std::string& word) { return word.find_first_of(" -.") != std::string::npos; });
  return words;
}

}  // namespace

Ints speaker_rows(const model::Voice& voice) {
  const std::vector<int> offered = voice.offered_rows();
  Ints rows(offered.begin(), offered.end());
  if (rows.size() > 1 && !voice.recipe.model.default_speaker.empty()) {
    const int chosen = voice.conditioning("").speaker;
    std::erase(rows, chosen);
    rows.insert(rows.begin(), chosen);
  }
  return rows;
}

Metadata graph_metadata(const model::Voice& voice) {
  const text::TextSettings& settings = voice.frontend.settings();
  Metadata metadata{{"comment", "synthetic speech, with piper's inputs"},  // sherpa-onnx looks for "piper".
                    {"synthetic", "true"},
                    {"tacodca_version", std::to_string(kExportVersion)},
                    {"sample_rate", std::to_string(voice.recipe.audio.mel.sample_rate)},
                    {"n_speakers", std::to_string(speaker_rows(voice).size())},
                    {"language", settings.language}};
  if (takes_espeak_phones(settings)) {
    metadata.insert({{"voice", espeak_voice(settings)}, {"punctuation", ", . ; : ! ?"}});
  } else {
    metadata.insert({{"frontend", "characters"}, {"use_eos_bos", "0"}});
  }
  return metadata;
}

std::string piper_config(const model::Voice& voice, const std::string& name,
                         const std::optional<Spelling>& spelling) {
  using Json = nlohmann::json;
  const text::TextSettings& settings = voice.frontend.settings();
  const audio::MelSettings& mel = voice.recipe.audio.mel;
  Json ids = Json::object();
  if (spelling) {
    for (const auto& [c, id] : spelling->ids) ids[text::to_utf8(c)] = {id};
  } else {
    for (const char32_t c : kReservedPoints) ids[text::to_utf8(c)] = {text::kPaddingId};
    for (int id = 1; id < voice.frontend.symbols().size(); ++id)
      ids[voice.frontend.symbols().names()[id]] = {id};
  }
  const Ints rows = speaker_rows(voice);
  const std::vector<std::string> names = voice.speaker_names();
  Json speakers = Json::object();
  for (std::size_t id = 0; rows.size() > 1 && id < rows.size(); ++id)
    speakers[data::shorten_speaker(names[rows[id]], names)] = id;
  const std::string family = text::primary_language(settings.language);
  std::string code = settings.language;
  std::ranges::replace(code, '-', '_');
  const Json config{
      {"tacodca_version", kExportVersion},
      {"synthetic", true},
      {"dataset", name},
      {"audio", {{"sample_rate", mel.sample_rate}, {"quality", "medium"}}},
      {"hop_length", mel.hop_size},
      {"language", {{"code", code}, {"family", family}, {"name_english", text::language_name(family)}}},
      {"espeak", {{"voice", espeak_voice(settings)}}},
      {"phoneme_type", spelling && takes_espeak_phones(settings) ? "espeak" : "text"},
      {"inference", {{"noise_scale", 1.0}, {"length_scale", 1.0}, {"noise_w", 0.0}}},
      {"num_symbols", spelling ? std::ssize(spelling->ids) : voice.frontend.symbols().size()},
      {"phoneme_id_map", ids},
      {"num_speakers", rows.size()},
      {"speaker_id_map", speakers}};
  return config.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string sherpa_tokens(const Spelling& spelling) {
  std::string lines;
  for (const auto& [c, id] : spelling.ids) {
    if (c >= ' ') lines += fmt::format("{} {}\n", text::to_utf8(c), id);
  }
  return lines;
}

std::string sherpa_lexicon(const text::Frontend& frontend, const Spelling& spelling) {
  const text::TextSettings& settings = frontend.settings();
  const bool is_espeak_english = settings.input == "espeak" && text::is_english(settings.language);
  if (!settings.uses_dictionary() && !is_espeak_english) return {};
  // Our dictionary keeps espeak-ng's conventions, and is far quicker.
  const text::Frontend reader =
      settings.uses_dictionary()
          ? frontend
          : text::Frontend(
                {.input = "english", .language = espeak_voice(settings) == "en-us" ? "en" : "en-gb"});

  std::map<std::string, std::string> written{{" ", ' ' + text::to_utf8(kWordBreak)}};
  const auto write = [&](const std::string& token) -> const std::string& {
    const auto [entry, is_new] = written.try_emplace(token);
    if (!is_new) return entry->second;
    const std::u32string name = text::to_utf32(token);
    const bool is_arpabet = settings.input == "flite" && text::is_arpabet_only(name);
    for (const char32_t c : is_arpabet ? text::ipa_of_arpabet(name) : canonically_decomposed(name)) {
      if (spelling.ids.contains(c)) entry->second += ' ' + text::to_utf8(c);
    }
    return entry->second;
  };
  std::map<std::string, std::string> readings;
  for (const std::string& word : lexicon_words(frontend)) {
    std::string& reading = readings[text::lowercase(word)];
    if (!reading.empty()) continue;
    for (const std::string& token : tokens_of_words(reader, word)) reading += write(token);
  }
  std::string lines;
  for (const auto& [word, reading] : readings) {
    if (!reading.empty()) lines += word + reading + '\n';
  }
  return lines;
}

}  // namespace tacodca::onnx
