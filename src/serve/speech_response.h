#pragma once

#include <memory>
#include <optional>
#include <string>

#include "audio/resample.h"
#include "serve/json.h"
#include "serve/service.h"
#include "serve/speech_request.h"
#include "synth/sound_file.h"

namespace tacodca::serve {

/// The body that answers a SpeechRequest, as it is spoken.
class SpeechResponse {
 public:
  /// Begins to speak. Whatever can be refused is refused here, before a status has been sent.
  SpeechResponse(Service& service, SpeechRequest request);

  std::string media_type() const;
  /// Raised when next() has something. Neither may be called after ended().
  const Flag& ready() const { return job_->ready(); }
  /// The next bytes, which may be none. The request's place is free before the last ones are returned, since
  /// a client that has them may ask again at once.
  std::string next();
  bool ended() const { return job_ == nullptr; }

 private:
  std::string encode(std::span<const synth::Chunk> chunks, bool ended);
  std::string as_events(std::string_view sound, std::span<const synth::Chunk> chunks, bool ended);

  SpeechRequest request_;
  std::unique_ptr<Job> job_;
  std::string encoded_;
  std::optional<synth::PipeEncoder> encoder_;
  std::optional<audio::Resampler> resampler_;  // Bare PCM has this in place of an encoder.
  std::int64_t tokens_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace tacodca::serve
