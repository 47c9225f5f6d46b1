#pragma once

#include <span>
#include <string>

namespace tacodca::io {

struct Interval {
  double end_seconds;  ///< It begins where the one before ends.
  std::string label;
};

/// A Praat TextGrid with one tier, from 0 to the last end. Intervals of no length are left out, as Praat
/// requires.
std::string to_textgrid(const std::string& tier, std::span<const Interval> intervals);

}  // namespace tacodca::io
