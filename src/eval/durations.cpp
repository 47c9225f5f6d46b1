#include "eval/durations.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/textgrid.h"

namespace tacodca::eval {

std::vector<std::string> token_names(const data::Utterance& clip, const text::SymbolTable& symbols) {
  std::vector<std::string> names;
  names.reserve(clip.tokens.size());
  for (const std::int32_t id : clip.tokens) names.push_back(symbols.names()[id]);
  return names;
}

Durations::Durations(const data::Utterance& clip, const text::SymbolTable& symbols, TokenTimes times)
    : clip_(clip), tokens_(token_names(clip, symbols)), times_(std::move(times)) {}

std::vector<int> Durations::frames() const {
  std::vector<int> frames(tokens_.size());
  std::ranges::transform(times_.end_frames, frames.begin(),
                         [](double end) { return static_cast<int>(std::lround(end)); });
  frames.back() = clip_.frames;
  std::adjacent_difference(frames.begin(), frames.end(), frames.begin());
  return frames;
}

std::string Durations::textgrid(const audio::MelSettings& settings) const {
  const auto seconds = [&](double frame) {
    return std::min(clip_.trim_start_seconds + frame / settings.frames_per_second(), clip_.seconds);
  };
  std::vector<io::Interval> intervals{{seconds(times_.start_frame), ""}};
  for (std::size_t token = 0; token < tokens_.size(); ++token)
    intervals.push_back({seconds(times_.end_frames[token]), tokens_[token]});
  intervals.push_back({clip_.seconds, ""});
  return io::to_textgrid("tokens", intervals);
}

}  // namespace tacodca::eval
