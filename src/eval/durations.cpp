#include "eval/durations.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/textgrid.h"

namespace tacodca::eval {

Durations::Durations(const data::Utterance& clip, const text::SymbolTable& symbols,
                     const TeacherForced& forced)
    : clip_(clip), end_frames_(attention::token_end_frames(forced.alignment, forced.r, clip.frames)) {
  for (const std::int32_t id : clip.tokens) tokens_.push_back(symbols.names()[id]);
}

std::vector<int> Durations::frames() const {
  std::vector<int> frames(end_frames_.size());
  std::ranges::transform(end_frames_, frames.begin(),
                         [](double end) { return static_cast<int>(std::lround(end)); });
  std::adjacent_difference(frames.begin(), frames.end(), frames.begin());
  return frames;
}

std::string Durations::textgrid(const audio::MelSettings& settings) const {
  std::vector<io::Interval> intervals{{clip_.trim_start_seconds, ""}};
  for (std::size_t token = 0; token < tokens_.size(); ++token) {
    const double end = clip_.trim_start_seconds + end_frames_[token] / settings.frames_per_second();
    intervals.push_back({std::min(end, clip_.seconds), tokens_[token]});
  }
  intervals.push_back({clip_.seconds, ""});
  return io::to_textgrid("tokens", intervals);
}

}  // namespace tacodca::eval
