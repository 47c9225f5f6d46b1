#include "serve/voices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "io/builtin.h"
#include "io/console.h"
#include "serve/http_error.h"
#include "synth/vocoder.h"
#include "text/frontend.h"
#include "text/unicode.h"

namespace tacodca::serve {
namespace {

constexpr std::array<std::string_view, 14> kOpenAiVoices{"",      "alloy", "ash",     "ballad", "cedar",
                                                         "coral", "echo",  "fable",   "marin",  "nova",
                                                         "onyx",  "sage",  "shimmer", "verse"};

bool is_openai_model(std::string_view name) {
  return name.empty() || name.starts_with("tts-1") || name.starts_with("gpt-");
}

std::string name_of_model(const std::string& model) {
  if (io::is_builtin(model)) return model.substr(model.find(':') + 1);
  const std::filesystem::path path = std::filesystem::absolute(model).lexically_normal();
  if (!std::filesystem::is_directory(path)) return path.stem();
  return (path.has_filename() ? path : path.parent_path()).filename();
}

/// "en" of "en_GB".
std::string primary_language(std::string_view tag) {
  return text::lowercase(tag.substr(0, tag.find_first_of("-_")));
}

}  // namespace

std::string Model::language() const {
  const std::string& tag = synthesizer.frontend().settings().language;
  return tag == "auto" ? "und" : tag;
}

Voices::Voices(const Options& options) {
  for (const std::string& path : options.models) {
    const synth::Synthesizer synthesizer(path, options.generate);
    const std::string name = name_of_model(path);
    if (find(name) != nullptr) {
      throw io::InputError(
          path,
          fmt::format("two voices would be named \"{}\"; rename one, or link to it by another name", name));
    }
    if (const std::string warning = synthesizer.frontend().espeak_warning(); !warning.empty())
      io::log("warning: {}: {}\n", name, warning);
    models_.push_back({name, synthesizer});
    if (synthesizer.lacks_vocoder()) io::log("notice: {}: {}\n", name, synth::kGriffinLimNotice);
    const std::vector<std::string> speakers = synthesizer.speakers();
    const std::string& chosen = synthesizer.default_speaker();
    voices_.push_back(
        {name, models_.back(), chosen.empty() && !speakers.empty() ? speakers.front() : chosen});
    for (const std::string& speaker : speakers)
      voices_.push_back({fmt::format("{}/{}", name, speaker), models_.back(), speaker});
  }
}

const Voice* Voices::find(std::string_view id) const {
  const auto found = std::ranges::find(voices_, id, &Voice::id);
  return found == voices_.end() ? nullptr : &*found;
}

const Voice& Voices::require(const std::string& name, const Model& preferred) const {
  if (const Voice* speaker = find(preferred.name + '/' + name)) return *speaker;
  if (const Voice* voice = find(name)) return *voice;
  for (const Model& model : models_) {
    if (const Voice* speaker = find(model.name + '/' + name)) return *speaker;
  }
  if (std::ranges::count(kOpenAiVoices, name) > 0) return *find(preferred.name);

  constexpr std::size_t kMaxListed = 20;
  std::vector<std::string_view> ids;
  for (const Voice& voice : std::span(voices_).first(std::min(kMaxListed, voices_.size())))
    ids.emplace_back(voice.id);
  throw HttpError(400, "voice_not_found",
                  fmt::format("there is no voice {}; choose from {}{}", in_quotes(name), fmt::join(ids, ", "),
                              ids.size() < voices_.size() ? ", ..." : ""),
                  "voice");
}

const Voice& Voices::by_model(const std::string& model, const std::string& voice) const {
  if (const Voice* named = find(model)) {
    const Voice& chosen = require(voice, named->model);
    return chosen.id == named->model.name ? *named : chosen;
  }
  // Front ends send whatever model they were last set to. That matters only where it would choose the voice.
  if (!is_openai_model(model) && models_.size() > 1 && std::ranges::count(kOpenAiVoices, voice) > 0) {
    throw HttpError(404, "model_not_found",
                    fmt::format("there is no model {}; /v1/models lists them", in_quotes(model)), "model");
  }
  return require(voice, models_.front());
}

const Voice& Voices::by_language(const std::string& language, const std::string& name,
                                 const std::string& speaker) const {
  const auto speaks_it = [&](const Model& model) {
    return primary_language(model.language()) == primary_language(language);
  };
  auto model = name.empty() && !language.empty() ? std::ranges::find_if(models_, speaks_it) : models_.begin();
  if (model == models_.end()) model = std::ranges::find(models_, "und", &Model::language);
  if (model == models_.end()) {
    throw HttpError(400, "voice_not_found",
                    fmt::format("no voice speaks {}; name a voice instead", in_quotes(language)));
  }
  const Voice& voice = require(name, *model);
  return speaker.empty() ? voice : require(voice.model.name + '/' + speaker, voice.model);
}

}  // namespace tacodca::serve
