#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "audio/encoder.h"
#include "serve/json.h"
#include "tacodca/synth.h"

namespace tacodca::serve {

struct ResponseFormat {
  std::string_view name;
  std::string_view media_type;
  std::optional<audio::Format> container;  ///< None for bare samples at kPcmRate.
};

inline constexpr int kPcmRate = 24'000;

/// The body of OpenAI's POST /v1/audio/speech.
struct SpeechRequest {
  std::string input;
  std::string model;
  std::string voice;
  ResponseFormat format;
  text::Markup markup;
  synth::SpeakOptions options;  ///< With `timed`, each sentence gets an alignment event.
  bool sse = false;             ///< Whether the sound is wrapped in server-sent events.
};

/// Throws HttpError, naming the field. Fields that it does not know are ignored.
SpeechRequest read_speech_request(std::string_view body);

/// Reads "text_format", which both protocols have.
text::Markup markup_field(const Json& object);

}  // namespace tacodca::serve
