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

/// When the speech reaches one of SSML's marks.
struct TimedMark {
  std::string name;
  double time = 0;
};

/// The frame of a piece's mel at which each token begins, by the attention that it is paid; and then the end.
std::vector<double> token_start_frames(const SpokenPiece& piece, int r);
/// To the millisecond.
double seconds_at(double frame, const audio::MelSettings& settings);

/// When each word is spoken.
std::vector<TimedWord> time_words(const text::Frontend& frontend, const Spoken& spoken);

std::string to_json(const std::vector<TimedWord>& words);
/// A cue for each word.
std::string to_srt(const std::vector<TimedWord>& words);

/// to_json() for words that are still coming. Each call returns the next bytes of the file.
class TimestampWriter {
 public:
  std::string add(std::span<const TimedWord> words);
  std::string finish(std::span<const TimedMark> marks = {});

 private:
  bool has_words_ = false;
};

}  // namespace tacodca::synth
