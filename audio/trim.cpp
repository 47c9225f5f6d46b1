#include "audio/trim.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "audio/levels.h"

namespace tacodca::audio {
namespace {

// Lengths are in frames of 10 ms.
constexpr int kSteadyFrames = 25;      // Noise holds its level for at least this long,
constexpr float kSteadySpreadDb = 6;   // to within this much.
constexpr float kNoiseMarginDb = 2.5;  // A sound must stand this far above the noise.
constexpr float kLoudDb = 15;          // What is this near to the speech level is never noise.
constexpr float kDigitalSilenceDb = -90;
constexpr int kShortestWord = 6;         // Anything shorter is a click, or the burst of a "t" or "k":
constexpr int kLongestOnsetGap = 6;      // one that starts a word
constexpr int kLongestClosure = 15;      // or ends it.
constexpr float kFricativeBonusDb = 12;  // An "s" or "f" that touches a word counts this far under silence,
constexpr int kLongestFricative = 25;    // for this long.

/// Frames [begin, end).
struct Run {
  int begin;
  int end;

  int size() const { return end - begin; }
};

template <class Predicate>
std::vector<Run> runs_where(int frames, const Predicate& holds) {
  std::vector<Run> runs;
  for (int frame = 0; frame < frames; ++frame) {
    if (!holds(frame)) continue;
    if (runs.empty() || runs.back().end != frame) runs.push_back({frame, frame});
    ++runs.back().end;
  }
  return runs;
}

/// A running median, which a click does not move.
std::vector<float> without_clicks(const std::vector<float>& levels) {
  constexpr int kReach = 3;
  const int frames = static_cast<int>(levels.size());
  std::vector<float> result(frames);
  std::array<float, 2 * kReach + 1> near{};
  for (int frame = 0; frame < frames; ++frame) {
    const int count = std::min<int>(near.size(), frames);
    std::copy_n(&levels[std::clamp(frame - kReach, 0, frames - count)], count, near.begin());
    std::nth_element(near.begin(), near.begin() + count / 2, near.begin() + count);
    result[frame] = near[count / 2];
  }
  return result;
}

/// The mean power of the loud frames, so that the amount of silence does not matter.
float speech_level_db(const std::vector<float>& levels) {
  const float loudest = std::ranges::max(levels);
  double sum = 0;
  int count = 0;
  for (const float level : levels) {
    if (level < loudest - kLoudDb) continue;
    sum += std::pow(10.0, level / 10);
    ++count;
  }
  return static_cast<float>(10 * std::log10(sum / count));
}

/// The most that steady noise reaches in each band.
struct Noise {
  float wide_db = -std::numeric_limits<float>::infinity();
  float high_db = -std::numeric_limits<float>::infinity();
};

/// The steady noise in one quiet stretch, if there is any. `smooth` is free of clicks.
std::optional<Noise> noise_in(Run quiet, const Levels& smooth) {
  // A long "s" is steady too, but unlike hiss it has next to nothing under its own band.
  const double sibilant_db = 10 * std::log10(1 - (1 - smooth.high_share) / 2);
  std::vector<Noise> steady;
  for (int begin = quiet.begin; begin + kSteadyFrames <= quiet.end; ++begin) {
    const auto wide = std::ranges::minmax(std::span(&smooth.wide_db[begin], kSteadyFrames));
    const float high = std::ranges::max(std::span(&smooth.high_db[begin], kSteadyFrames));
    const int middle = begin + kSteadyFrames / 2;
    const bool sibilant = smooth.high_db[middle] - smooth.wide_db[middle] > sibilant_db;
    if (wide.max - wide.min <= kSteadySpreadDb && !sibilant) steady.push_back({wide.max, high});
  }
  if (steady.empty()) return std::nullopt;

  // Take the usual level, and then the quietest window near it: the others may hold a faint word ending too.
  std::ranges::sort(steady, {}, &Noise::wide_db);
  const float usual_db = steady[steady.size() / 3].wide_db;
  const Noise noise = *std::ranges::lower_bound(steady, usual_db - kSteadySpreadDb, {}, &Noise::wide_db);

  // Noise is a floor. A steady sound that then dies away was a drawn-out "m" or "n".
  const auto quieter = std::ranges::count_if(
      std::span(&smooth.wide_db[quiet.begin], quiet.size()),
      [&](float level) { return level > kDigitalSilenceDb && level < noise.wide_db - 2 * kSteadySpreadDb; });
  if (quieter * 10 > quiet.size()) return std::nullopt;
  return noise;
}

/// For each frame. Every quiet stretch has its own, because edited clips have other noise at their ends.
std::vector<Noise> noise_floors(const Levels& smooth, float speech_db) {
  std::vector<Noise> floors(smooth.wide_db.size());
  const auto is_quiet = [&](int frame) { return smooth.wide_db[frame] < speech_db - kLoudDb; };
  for (const Run quiet : runs_where(static_cast<int>(floors.size()), is_quiet)) {
    std::fill_n(&floors[quiet.begin], quiet.size(), noise_in(quiet, smooth).value_or(Noise{}));
  }
  return floors;
}

/// Joins sounds into phrases, and drops the short ones that belong to none.
std::vector<Run> join_into_phrases(const std::vector<Run>& sounds) {
  std::vector<Run> phrases;
  int word_end = 0;  // Bursts are measured from here, so that crackle cannot carry a phrase on.
  for (std::size_t index = 0; index < sounds.size(); ++index) {
    Run sound = sounds[index];
    if (sound.size() < kShortestWord) {
      if (!phrases.empty() && sound.begin - word_end <= kLongestClosure) phrases.back().end = sound.end;
      continue;
    }
    word_end = sound.end;
    const int word_begin = sound.begin;
    for (std::size_t before = index; before-- > 0;) {
      if (sound.begin - sounds[before].end > kLongestOnsetGap ||
          word_begin - sounds[before].begin > kLongestClosure)
        break;
      sound.begin = sounds[before].begin;
    }
    if (!phrases.empty() && sound.begin - phrases.back().end <= kLongestClosure) {
      phrases.back().end = sound.end;
    } else {
      phrases.push_back(sound);
    }
  }
  return phrases;
}

}  // namespace

std::vector<SampleRange> speech_segments(const Wave& wave, double silence_db) {
  if (wave.samples.empty()) return {};
  const Levels levels = measure_levels(wave);
  const Levels smooth{levels.frame_samples, without_clicks(levels.wide_db), without_clicks(levels.high_db),
                      levels.high_share};
  const float speech_db = speech_level_db(smooth.wide_db);
  if (speech_db < kDigitalSilenceDb) return {};
  const std::vector<Noise> noise = noise_floors(smooth, speech_db);
  const int frames = static_cast<int>(noise.size());

  const auto high_stands_out = [&](int frame) {
    return levels.high_db[frame] > noise[frame].high_db + kNoiseMarginDb;
  };
  const auto is_sound = [&](int frame) {
    return levels.wide_db[frame] > speech_db - silence_db &&
           (levels.wide_db[frame] > noise[frame].wide_db + kNoiseMarginDb || high_stands_out(frame));
  };
  const auto is_fricative = [&](int frame) {
    return levels.high_db[frame] > speech_db - silence_db - kFricativeBonusDb && high_stands_out(frame);
  };

  std::vector<SampleRange> segments;
  for (const Run phrase : join_into_phrases(runs_where(frames, is_sound))) {
    auto [begin, end] = phrase;
    while (begin > std::max(0, phrase.begin - kLongestFricative) && is_fricative(begin - 1)) --begin;
    while (end < std::min(frames, phrase.end + kLongestFricative) && is_fricative(end)) ++end;
    const SampleRange range{begin * levels.frame_samples,
                            end == frames ? wave.samples.size() : end * levels.frame_samples};
    if (!segments.empty() && range.begin <= segments.back().end) {
      segments.back().end = range.end;
    } else {
      segments.push_back(range);
    }
  }
  return segments;
}

SampleRange speech_bounds(const Wave& wave, const CleanupSettings& settings) {
  const std::size_t count = wave.samples.size();
  if (!settings.trim) return {0, count};
  const std::vector<SampleRange> segments = speech_segments(wave, settings.trim_db);
  if (segments.empty()) return {0, count};
  const auto keep = static_cast<std::size_t>(
      std::clamp(settings.trim_keep_ms * wave.sample_rate / 1000, 0.0, static_cast<double>(count)));
  return {segments.front().begin - std::min(keep, segments.front().begin),
          std::min(count, segments.back().end + keep)};
}

}  // namespace tacodca::audio
