#include "serve/listings.h"

namespace tacodca::serve {
namespace {

template <class Items, class Describe>
Json array_of(const Items& items, const Describe& describe) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(describe(item));
  return array;
}

Json model_entry(const Model& model) {
  return {
      {"id", model.name}, {"name", model.name}, {"object", "model"}, {"created", 0}, {"owned_by", "tacodca"}};
}

Json voice_entry(const Voice& voice) {
  return {{"id", voice.id},
          {"name", voice.id},
          {"language", voice.model.language()},
          {"sample_rate", voice.model.synthesizer.settings().sample_rate}};
}

Json health_of(const Service& service) {
  const synth::Scheduler::Counts counts = service.scheduler.counts();
  return {{"status", "ok"},
          {"requests", service.requests.load()},
          {"decoding", counts.decoding},
          {"sentences", counts.sentences},
          {"batches", counts.batches},
          {"cut_off", counts.cut_off}};
}

/// What Wyoming asks of a program and of a voice alike.
Json artifact(const std::string& name) {
  return {{"name", name},
          {"description", name},
          {"attribution", {{"name", "tacodca"}, {"url", ""}}},
          {"installed", true},
          {"version", nullptr}};
}

Json wyoming_voice(const Voice& voice) {
  Json entry = artifact(voice.id);
  entry["languages"] = Json::array({voice.model.language()});
  if (const auto speakers = voice.model.synthesizer.speakers();
      voice.id == voice.model.name && !speakers.empty())
    entry["speakers"] = array_of(speakers, [](const std::string& name) { return Json{{"name", name}}; });
  return entry;
}

}  // namespace

std::optional<Json> find_listing(const Service& service, std::string_view path) {
  const Voices& voices = service.voices;
  if (path == "/health") return health_of(service);
  if (path == "/v1/models") return Json{{"object", "list"}, {"data", array_of(voices.models(), model_entry)}};
  if (path == "/v1/audio/models") return Json{{"models", array_of(voices.models(), model_entry)}};
  if (path == "/v1/audio/voices") return Json{{"voices", array_of(voices.all(), voice_entry)}};
  for (const Model& model : voices.models()) {
    if (path == "/v1/models/" + model.name) return model_entry(model);
  }
  return std::nullopt;
}

Json wyoming_info(const Voices& voices) {
  Json program = artifact("tacodca");
  program["version"] = TACODCA_VERSION;
  program["voices"] = array_of(voices.all(), wyoming_voice);
  program["supports_synthesize_streaming"] = true;
  return {{"tts", Json::array({program})}};
}

}  // namespace tacodca::serve
