#include "audio/pauses.h"

#include <algorithm>

#include "audio/quantile.h"

namespace tacodca::audio {
namespace {

constexpr double kKeptAfterSpeechSeconds = 0.25;
constexpr double kKeptBeforeSpeechSeconds = 0.15;

// In frames of about 10 ms.
constexpr std::size_t kShortestPause = 12;  // Longer than the closure of most stops.
constexpr std::size_t kLongestClick = 3;
constexpr std::size_t kThresholdHop = 500;
constexpr std::size_t kThresholdReach = 1500;

/// Under this a frame is quiet: clear of the noise, and well under the speech.
float quiet_threshold(std::span<const float> levels_db) {
  constexpr float kOverNoiseDb = 6;
  constexpr float kMaxUnderSpeechDb = 28;
  constexpr float kMinUnderSpeechDb = 12;
  const std::vector<float> levels(levels_db.begin(), levels_db.end());
  const float noise = quantile(levels, 0.05);
  const float speech = quantile(levels, 0.95);
  return std::clamp(noise + kOverNoiseDb, speech - kMaxUnderSpeechDb, speech - kMinUnderSpeechDb);
}

std::vector<bool> quiet_frames(std::span<const float> levels_db) {
  // Where nobody speaks for a long while, the loudest nearby is noise too.
  constexpr float kAlwaysQuietDb = 12;
  const float lowest = quiet_threshold(levels_db) - kAlwaysQuietDb;
  std::vector<bool> quiet(levels_db.size());
  for (std::size_t begin = 0; begin < quiet.size(); begin += kThresholdHop) {
    const std::size_t end = std::min(quiet.size(), begin + kThresholdHop);
    const std::size_t from = begin - std::min(begin, kThresholdReach);
    const std::size_t to = std::min(quiet.size(), end + kThresholdReach);
    const float threshold = std::max(lowest, quiet_threshold(levels_db.subspan(from, to - from)));
    for (std::size_t frame = begin; frame < end; ++frame) quiet[frame] = levels_db[frame] < threshold;
  }
  return quiet;
}

}  // namespace

double Pause::end_of_clip_before() const { return start + std::min(kKeptAfterSpeechSeconds, seconds() / 2); }

double Pause::start_of_clip_after() const { return end - std::min(kKeptBeforeSpeechSeconds, seconds() / 2); }

std::vector<Pause> find_pauses(std::span<const float> levels_db, double frame_seconds) {
  std::vector<Pause> pauses(1);
  if (levels_db.empty()) return pauses;
  const std::vector<bool> quiet = quiet_frames(levels_db);
  const auto time_of = [&](std::size_t frame) { return static_cast<double>(frame) * frame_seconds; };
  std::size_t last_end = 0;
  for (std::size_t begin = 0, end = 0; begin < quiet.size(); begin = end + 1) {
    for (end = begin; end < quiet.size() && quiet[end];) ++end;
    if (end - begin < kShortestPause && begin > 0 && end < quiet.size()) continue;
    if (begin > last_end + kLongestClick) pauses.push_back({time_of(begin)});
    pauses.back().end = time_of(last_end = end);
  }
  if (last_end < quiet.size()) pauses.push_back({time_of(quiet.size()), time_of(quiet.size())});
  return pauses;
}

}  // namespace tacodca::audio
