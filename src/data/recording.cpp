#include "data/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "corpus/manifest.h"
#include "io/hash.h"

namespace tacodca::data {
namespace {

const char* kind_name(audio::AudioError::Kind kind) {
  using Kind = audio::AudioError::Kind;
  if (kind == Kind::Empty) return "empty_audio";
  if (kind == Kind::NonFinite) return "non_finite";
  return kind == Kind::TooLong ? "too_long" : "unreadable_audio";
}

}  // namespace

Recording::Recording(const std::filesystem::path& path) {
  try {
    bytes_ = audio::read_audio_bytes(path);
  } catch (const audio::AudioError& error) {
    fault_.emplace(kind_name(error.kind()), error.what());
  }
  hash_ = io::hash_bytes(bytes_);
}

const audio::DecodedAudio& Recording::decoded() {
  try {
    if (!decoded_ && !fault_) decoded_ = audio::decode_audio(std::exchange(bytes_, {}));
  } catch (const audio::AudioError& error) {
    fault_.emplace(kind_name(error.kind()), error.what());
  }
  if (fault_) throw ClipFault(*fault_);
  if (decoded_->truncated) {
    throw ClipFault("truncated",
                    fmt::format("the audio is truncated or damaged after {:.2f} s; copy the file again",
                                decoded_->wave.seconds()));
  }
  return *decoded_;
}

audio::Wave Recording::cut(double start_seconds, double end_seconds) {
  const audio::Wave& whole = wave();
  const double seconds = whole.seconds();
  if (start_seconds >= seconds || end_seconds > seconds + corpus::kSegmentSlackSeconds) {
    throw ClipFault("bad_segment",
                    fmt::format("the segment from {:g} to {:g} s lies outside the recording's {:.2f} s",
                                start_seconds, end_seconds, seconds));
  }
  const auto at = [&](double time) {
    return whole.samples.begin() + std::llround(std::min(time, seconds) * whole.sample_rate);
  };
  return {whole.sample_rate, {at(start_seconds), end_seconds > 0 ? at(end_seconds) : whole.samples.end()}};
}

}  // namespace tacodca::data
