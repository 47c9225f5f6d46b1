#pragma once

#include <span>

#include "tacodca/synth.h"

namespace tacodca::synth {

inline constexpr int kTimestampsVersion = 1;

/// The JSON file of words and marks, as they come. Each call returns the next bytes of the file.
class TimestampWriter {
 public:
  std::string add(std::span<const TimedWord> words, std::span<const TimedMark> marks = {});
  std::string finish() const;

 private:
  bool has_words_ = false;
  std::string marks_;  // They follow all the words.
};

}  // namespace tacodca::synth
