#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "audio/encoder.h"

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
  double speed = 1;
  bool sse = false;        ///< Server-sent events, and not the sound itself.
  std::uint64_t seed = 1;  ///< Ours.
  bool alignment = false;  ///< Ours: an event for each sentence.
};

/// Throws Refusal, naming the field. Fields that it does not know are ignored.
SpeechRequest read_speech_request(std::string_view body);

}  // namespace tacodca::serve
