#include "serve/speech_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "text/documents/document.h"

namespace tacodca::serve {
namespace {

constexpr std::array kResponseFormats{ResponseFormat{"mp3", "audio/mpeg", audio::Format::Mp3},
                                      ResponseFormat{"opus", "audio/ogg", audio::Format::Opus},
                                      ResponseFormat{"flac", "audio/flac", audio::Format::Flac},
                                      ResponseFormat{"wav", "audio/wav", audio::Format::Wav},
                                      ResponseFormat{"pcm", "audio/pcm", std::nullopt}};

ResponseFormat format_field(const Json& body) {
  const std::string name = string_field(body, "response_format").value_or("mp3");
  const auto found = std::ranges::find(kResponseFormats, name, &ResponseFormat::name);
  if (found == kResponseFormats.end()) refuse_field("response_format", "mp3, opus, flac, wav or pcm");
  return *found;
}

std::string voice_field(const Json& body) {
  const Json* voice = find_field(body, "voice");
  if (voice != nullptr && voice->is_object()) return required_string(*voice, "id");
  return string_field(body, "voice").value_or("");
}

double number_field(const Json& body, const char* key, double absent, double min, double max) {
  const Json* value = find_field(body, key);
  if (value == nullptr) return absent;
  if (!value->is_number() || *value < min || *value > max)
    refuse_field(key, fmt::format("a number from {} to {}", min, max));
  return value->get<double>();
}

}  // namespace

text::Markup markup_field(const Json& object) {
  const std::string name = string_field(object, "text_format").value_or("text");
  if (name != "text" && name != "markdown" && name != "ssml")
    refuse_field("text_format", "text, markdown or ssml");
  return text::markup_named(name);
}

SpeechRequest read_speech_request(std::string_view body) {
  const Json json = parse_object(body, "the body");
  SpeechRequest request{required_string(json, "input"),
                        string_field(json, "model").value_or(""),
                        voice_field(json),
                        format_field(json),
                        markup_field(json),
                        {.rate = number_field(json, "speed", 1, 0.25, 4),
                         .semitones = number_field(json, "pitch", 0, -12, 12),
                         .timed = false}};
  if (request.input.empty()) refuse_field("input", "a text that is not empty");
  const std::string stream_format = string_field(json, "stream_format").value_or("audio");
  request.sse = stream_format == "sse";
  if (!request.sse && stream_format != "audio") refuse_field("stream_format", "audio or sse");
  if (const Json* seed = find_field(json, "seed")) {
    if (!seed->is_number_integer()) refuse_field("seed", "a whole number");
    request.options.seed = seed->get<std::uint64_t>();
  }
  if (const Json* alignment = find_field(json, "alignment")) {
    if (!alignment->is_boolean()) refuse_field("alignment", "true or false");
    request.options.timed = alignment->get<bool>();
    if (request.options.timed && !request.sse) refuse_field("stream_format", "sse to carry the alignment");
  }
  return request;
}

}  // namespace tacodca::serve
