#pragma once

#include <optional>
#include <string>

#include "audio/resample.h"
#include "serve/json.h"
#include "serve/service.h"
#include "serve/speech_request.h"

namespace tacodca::serve {

/// The body that answers a SpeechRequest, as it is spoken.
class SpeechResponse {
 public:
  /// Begins to speak. Whatever can be refused is refused here, before a status has been sent.
  SpeechResponse(Service& service, SpeechRequest request);

  std::string media_type() const;
  /// Raised when next() has something.
  const Flag& ready() const { return job_.ready(); }
  /// The next bytes, which may be none.
  std::string next();
  bool ended() const { return ended_; }

 private:
  std::string encode(std::span<const float> samples);
  Json alignment_event(synth::SpokenPiece piece);

  SpeechRequest request_;
  Job job_;
  std::string encoded_;
  std::optional<audio::Encoder> encoder_;
  std::optional<audio::Resampler> resampler_;  // Where there is no encoder.
  std::int64_t tokens_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t frames_before_ = 0;  // The next alignment's sentence.
  bool ended_ = false;
};

}  // namespace tacodca::serve
