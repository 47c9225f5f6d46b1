#pragma once

#include "synth/synthesizer.h"

namespace tacodca::synth {

inline constexpr int kTimestampsVersion = 1;

/// A word as it was written. Times are in seconds of the whole sound, to the millisecond.
struct TimedWord {
  std::string text;
  double start = 0;
  double end = 0;
  long line = 1;  ///< Where its sentence begins.
};

/// When each word is spoken, by the attention that its tokens are paid.
std::vector<TimedWord> time_words(const text::Frontend& frontend, const Spoken& spoken);

std::string to_json(const std::vector<TimedWord>& words);
/// A cue for each word.
std::string to_srt(const std::vector<TimedWord>& words);

}  // namespace tacodca::synth
