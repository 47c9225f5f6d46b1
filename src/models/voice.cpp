#include "models/voice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "config/keys.h"
#include "config/load.h"
#include "config/stored.h"
#include "data/speaker_names.h"
#include "io/error.h"
#include "io/run_layout.h"
#include "models/shared_voice.h"

namespace tacodca::model {
namespace {

constexpr const char* kFormat = "tacodca";

const std::string& field(const ops::StateDict& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) throw io::InputError(fmt::format("it has no \"{}\"", key));
  return found->second;
}

template <class Number>
Number number(const ops::StateDict& file, const std::string& key, Number least, Number most) {
  const std::string& text = field(file, key);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= least && value <= most)) {
    throw io::InputError(fmt::format("its \"{}\" is not a number from {} to {}", key, least, most));
  }
  return value;
}

std::vector<Speaker> speakers_of(const ops::StateDict& file) {
  if (!file.metadata.contains("speakers")) return {};
  std::vector<Speaker> speakers;
  try {
    for (const nlohmann::json& row : nlohmann::json::parse(field(file, "speakers")))
      speakers.push_back({row.at("name"), std::clamp<double>(row.at("frames_per_token"), 1e-6, 1e6)});
  } catch (const nlohmann::json::exception&) {
    throw io::InputError("its list of speakers is damaged; use another copy");
  }
  return speakers;
}

/// The keys that say which clips to read do not touch the voice.
void refuse_fixed_keys(const std::vector<std::string>& overrides) {
  for (const std::string& written : overrides) {
    const std::string key = config::key_of_override(written);
    if (config::describes_the_corpus(key) || key.starts_with("text.lexicon") ||
        key == "model.prenet_dropout_in_synthesis" || key == "model.default_speaker")
      continue;
    throw io::InputError(
        fmt::format("--set {}: a trained voice cannot follow this key; leave it out, or fine-tune with "
                    "`tacodca train --from`",
                    key));
  }
}

void replace_lexicon(Voice& voice) {
  text::TextSettings settings = voice.frontend.settings();
  settings.lexicon = voice.recipe.text.lexicon;
  settings.lexicon_encoding = voice.recipe.text.lexicon_encoding;
  text::Frontend frontend(settings);
  frontend.set_symbols(voice.frontend.symbols());
  voice.frontend = std::move(frontend);
}

Voice without_weights(const ops::StateDict& file, at::Device device,
                      const std::vector<std::string>& overrides) {
  if (!file.metadata.contains("format") || field(file, "format") != kFormat) {
    throw io::InputError("it is not a tacodca voice or checkpoint; give one that `tacodca train` wrote");
  }
  if (const int version = number(file, "version", 1, 1'000'000); version > kModelFileVersion) {
    throw io::InputError(
        fmt::format("it has format version {}, and this tacodca reads up to {}; upgrade tacodca", version,
                    kModelFileVersion));
  }
  config::Recipe recipe = config::with_overrides(config::recipe_from_json(field(file, "recipe")), overrides);
  std::vector<Speaker> speakers = speakers_of(file);
  text::Frontend frontend = text::Frontend::from_json(field(file, "text"));
  const Architecture architecture{recipe.model,           frontend.symbols().size(),
                                  recipe.audio.mel.bands, number(file, "max_r", 1, 1024),
                                  recipe.train.ddc_r,     static_cast<int>(speakers.size())};
  return {std::move(recipe),
          std::move(frontend),
          Tacotron2(architecture, 0, device),
          number(file, "r", 1, architecture.max_r),
          number<std::int64_t>(file, "step", 0, std::numeric_limits<std::int64_t>::max()),
          number(file, "frames_per_token", 1e-6, 1e6),
          std::move(speakers)};
}

Voice read_voice(const ops::StateDict& file, at::Device device, const std::vector<std::string>& overrides) {
  Voice voice = [&] {
    try {
      return without_weights(file, device, overrides);
    } catch (const io::InputError& error) {
      throw io::InputError(file.source, error.what());
    }
  }();
  refuse_fixed_keys(overrides);
  file.copy_to(voice.model.parameters().all());
  return voice;
}

}  // namespace

std::vector<std::string> Voice::speaker_names() const {
  if (speakers.size() == 1 && speakers[0].name.empty()) return {};
  std::vector<std::string> names(speakers.size());
  std::ranges::transform(speakers, names.begin(), &Speaker::name);
  return names;
}

std::vector<int> Voice::offered_rows() const {
  std::vector<int> rows;
  for (int row = 0; row < std::ssize(speakers); ++row) {
    if (data::is_offered(speakers[row].name, recipe.model.offered_speakers)) rows.push_back(row);
  }
  return rows.empty() ? std::vector{0} : rows;
}

std::vector<std::string> Voice::offered_names() const {
  std::vector<std::string> names = speaker_names();
  std::erase_if(
      names, [&](const std::string& name) { return !data::is_offered(name, recipe.model.offered_speakers); });
  return names;
}

data::Conditioning Voice::conditioning(const std::string& name) const {
  if (const std::vector<int> rows = offered_rows(); name.empty() && rows.size() == 1) return {rows[0]};
  if (name.empty() && !recipe.model.default_speaker.empty())
    return conditioning(recipe.model.default_speaker);
  const std::vector<std::string> names = speaker_names();
  if (names.empty())
    throw io::InputError("this voice was not trained with model.multi_speaker; leave out --speaker");
  if (const std::optional<int> index = data::find_speaker(name, names)) return {*index};
  for (int index = 0; index < std::ssize(names); ++index) {
    if (data::shorten_speaker(names[index], names) == name) return {index};
  }
  throw io::InputError(fmt::format(R"(this voice has {}; give --speaker one of "{}")",
                                   name.empty() ? "several speakers" : "no speaker \"" + name + '"',
                                   fmt::join(offered_names(), R"(", ")")));
}

ops::StateDict to_file(const Voice& voice) {
  ops::StateDict file{voice.model.parameters().all(),
                      {{"format", kFormat},
                       {"version", std::to_string(kModelFileVersion)},
                       {"recipe", config::to_json(voice.recipe)},
                       {"text", voice.frontend.to_json()},
                       {"max_r", std::to_string(voice.model.architecture().max_r)},
                       {"r", std::to_string(voice.r)},
                       {"step", std::to_string(voice.step)},
                       {"frames_per_token", fmt::format("{}", voice.frames_per_token)}}};
  store_speakers(voice.speakers, file);
  return file;
}

void store_speakers(const std::vector<Speaker>& speakers, ops::StateDict& file) {
  nlohmann::json rows;
  for (const auto& [name, pace] : speakers) rows.push_back({{"name", name}, {"frames_per_token", pace}});
  if (!rows.empty())
    file.metadata["speakers"] = rows.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Voice voice_from(const ops::StateDict& file, at::Device device) { return read_voice(file, device, {}); }

Voice load_voice(const std::filesystem::path& path, at::Device device,
                 const std::vector<std::string>& overrides) {
  ops::StateDict file = ops::StateDict::read(io::model_file(path));
  if (const auto recipe = io::run_of(path) ? recipe_of(path) : std::nullopt)
    file.metadata["recipe"] = config::to_json(*recipe);
  Voice voice = read_voice(file, device, overrides);
  file.require_finite();
  if (std::ranges::count(overrides, "text.lexicon", config::key_of_override) > 0) replace_lexicon(voice);
  return voice;
}

}  // namespace tacodca::model
