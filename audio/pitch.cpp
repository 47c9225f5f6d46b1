#include "audio/pitch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <optional>
#include <span>
#include <tuple>

#include "audio/biquad.h"
#include "audio/quantile.h"
#include "audio/resample.h"

namespace tacodca::audio {
namespace {

constexpr int kPitchRate = 8000;
constexpr int kPitchStep = static_cast<int>(kPitchRate * kPitchStepSeconds);
constexpr int kShortestLag = static_cast<int>(kPitchRate / kMaxPitchHz) - 1;
constexpr int kLongestLag = static_cast<int>(kPitchRate / kMinPitchHz) + 1;
constexpr int kCorrelationWindow = 144;       // 18 ms.
constexpr int kPitchMargin = 8 * kPitchStep;  // Zeros at each end: two periods of the lowest pitch.
constexpr float kUnknownPitchHz = 150;

struct PitchCandidate {
  float octave;  // log2 of the frequency.
  float correlation;
};

struct PitchFrame {
  std::vector<PitchCandidate> candidates;
  float energy = 0;
};

/// The band of the low harmonics, between margins. It is filtered both ways, so nothing is delayed.
std::vector<float> low_harmonics(Wave wave) {
  std::vector<float> band = resample(std::move(wave), kPitchRate).samples;
  band.insert(band.begin(), kPitchMargin, 0.0F);
  band.resize(band.size() + kPitchMargin + 1);
  for (int pass = 0; pass < 2; ++pass) {
    Biquad high = Biquad::high_pass(kMinPitchHz, kPitchRate);
    Biquad low(0, 0, 1, 1200, 0.5, kPitchRate);
    for (float& sample : band) sample = static_cast<float>(low(high(sample)));
    std::ranges::reverse(band);
  }
  return band;
}

float window_product(const float* first, const float* second) {
  constexpr int kLanes = 8;  // Separate sums, which the compiler can keep in vectors.
  std::array<float, kLanes> sums{};
  for (int index = 0; index < kCorrelationWindow; index += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] += first[index + lane] * second[index + lane];
  }
  float total = 0;
  for (const float sum : sums) total += sum;
  return total;
}

/// `energies` points at the energy of the window that starts at `window`. The two windows of each lag lie
/// evenly about that one.
PitchFrame correlation_peaks(const float* window, const float* energies) {
  std::array<float, kLongestLag + 2> by_lag{};
  for (int lag = kShortestLag - 1; lag <= kLongestLag + 1; ++lag) {
    const int first = -lag / 2;
    by_lag[lag] = window_product(window + first, window + first + lag) /
                  (std::sqrt(energies[first]) * std::sqrt(energies[first + lag]) + 1e-20F);
  }
  PitchFrame frame{.energy = *energies};
  for (int lag = kShortestLag; lag <= kLongestLag; ++lag) {
    const float before = by_lag[lag - 1];
    const float peak = by_lag[lag];
    const float after = by_lag[lag + 1];
    if (peak < 0.2F || peak <= before || peak < after) continue;
    const float shift = 0.5F * (after - before) / ((peak - before) + (peak - after));
    frame.candidates.push_back({std::log2(kPitchRate / (static_cast<float>(lag) + shift)),
                                std::min(1.0F, peak + 0.25F * (after - before) * shift)});
  }
  return frame;
}

/// The octave of each frame on the cheapest path, or nothing where that is unvoiced.
std::vector<std::optional<float>> cheapest_path(std::span<const PitchFrame> frames,
                                                std::optional<float> usual_octave) {
  constexpr float kVoicingThreshold = 0.5F;
  constexpr float kSwitchCost = 0.7F;
  constexpr float kJumpCost = 3.5F;          // For each octave.
  constexpr float kLowerOctaveCost = 0.04F;  // Every multiple of a period correlates as well as the period.
  constexpr float kUnusualCost = 0.5F;       // For each octave, beyond half of one from the usual pitch.
  constexpr float kQuietDb = 32;             // Under the loudest frame. Below it, hum would pass for voice.

  const float loudest = std::ranges::max(frames, {}, &PitchFrame::energy).energy;
  // State 0 is unvoiced, and state i is candidate i - 1.
  std::vector<std::vector<std::size_t>> came_from(frames.size());
  std::vector<float> totals{0};
  std::span<const PitchCandidate> earlier;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const std::vector<PitchCandidate>& candidates = frames[index].candidates;
    const float under_db = 10 * std::log10((loudest + 1e-20F) / (frames[index].energy + 1e-20F));
    const float top =
        candidates.empty() ? 0 : std::ranges::max(candidates, {}, &PitchCandidate::correlation).octave;
    std::vector<float> next;
    for (std::size_t state = 0; state <= candidates.size(); ++state) {
      float best = std::numeric_limits<float>::infinity();
      came_from[index].push_back(0);
      for (std::size_t from = 0; from < totals.size(); ++from) {
        float total = totals[from] + ((from == 0) == (state == 0) ? 0 : kSwitchCost);
        if (from > 0 && state > 0)
          total += kJumpCost * std::abs(candidates[state - 1].octave - earlier[from - 1].octave);
        if (total < best) std::tie(best, came_from[index].back()) = std::pair(total, from);
      }
      if (state == 0) {
        best -= kVoicingThreshold + 0.03F * std::max(0.0F, under_db - kQuietDb);
      } else {
        const auto [octave, correlation] = candidates[state - 1];
        best += kLowerOctaveCost * (top - octave) - correlation;
        const float above = octave - usual_octave.value_or(octave);
        // A clear period is believed however short it is, or a high note would be tracked an octave down.
        const float doubt = above > 0 ? std::clamp(5 * (0.95F - correlation), 0.0F, 1.0F) : 1;
        best += kUnusualCost * doubt * std::max(0.0F, std::abs(above) - 0.5F);
      }
      next.push_back(best);
    }
    const float least = std::ranges::min(next);
    for (float& total : next) total -= least;
    totals = std::move(next);
    earlier = candidates;
  }

  std::vector<std::optional<float>> path(frames.size());
  auto state = static_cast<std::size_t>(std::ranges::min_element(totals) - totals.begin());
  for (std::size_t index = frames.size(); index-- > 0; state = came_from[index][state]) {
    if (state > 0) path[index] = frames[index].candidates[state - 1].octave;
  }
  return path;
}

std::optional<float> median_octave(std::span<const std::optional<float>> path) {
  std::vector<float> octaves;
  for (const std::optional<float>& octave : path) {
    if (octave) octaves.push_back(*octave);
  }
  return octaves.empty() ? std::nullopt : std::optional(quantile(std::move(octaves), 0.5));
}

void bridge_unvoiced(PitchTrack& track) {
  std::ptrdiff_t last = -1;
  const std::ptrdiff_t count = std::ssize(track.hz);
  for (std::ptrdiff_t index = 0; index <= count; ++index) {
    if (index < count && !track.voiced[index]) continue;
    const float before = last >= 0 ? track.hz[last] : (index < count ? track.hz[index] : kUnknownPitchHz);
    const float after = index < count ? track.hz[index] : before;
    for (std::ptrdiff_t gap = last + 1; gap < index; ++gap) {
      track.hz[gap] = before * std::pow(after / before,
                                        static_cast<float>(gap - last) / static_cast<float>(index - last));
    }
    last = index;
  }
}

/// Demodulates each low harmonic by the track, over four periods. What is left turns at the harmonic's
/// number times the track's error, which the ratio of the window's slope to the window measures.
void refine_by_harmonics(std::span<const float> band, PitchTrack& track) {
  constexpr int kHarmonics = 6;
  constexpr double kTurn = 2 * std::numbers::pi;
  std::vector<std::array<std::complex<float>, kHarmonics>> shifted(band.size());
  double phase = 0;
  for (std::ptrdiff_t index = 0; index < std::ssize(band); ++index) {
    phase = std::fmod(
        phase +
            kTurn * track.hz_at((static_cast<double>(index - kPitchMargin) - 0.5) / kPitchRate) / kPitchRate,
        kTurn);
    const std::complex<float> turn = std::polar(1.0F, static_cast<float>(-phase));
    std::complex<float> value = band[index];
    for (std::complex<float>& harmonic : shifted[index]) harmonic = value *= turn;
  }
  for (std::ptrdiff_t frame = 0; frame < std::ssize(track.hz); ++frame) {
    if (!track.voiced[frame]) continue;
    const float hz = track.hz[frame];
    const float half = std::min<float>(2 * kPitchRate / hz, kPitchMargin);
    std::array<std::complex<float>, kHarmonics> sums{};
    std::array<std::complex<float>, kHarmonics> slopes{};
    for (int offset = -static_cast<int>(half); offset <= static_cast<int>(half); ++offset) {
      const std::complex<float> angle =
          std::polar(1.0F, std::numbers::pi_v<float> * static_cast<float>(offset) / half);
      const auto& values = shifted[kPitchMargin + frame * kPitchStep + offset];
      for (int harmonic = 0; harmonic < kHarmonics; ++harmonic) {
        sums[harmonic] += (1 + angle.real()) * values[harmonic];
        slopes[harmonic] += angle.imag() * values[harmonic];
      }
    }
    float error = 0;
    float weight = 1e-20F;
    for (int harmonic = 0; harmonic < kHarmonics; ++harmonic) {
      const auto number = static_cast<float>(harmonic + 1);
      error += number * (slopes[harmonic] * std::conj(sums[harmonic])).imag();
      weight += number * number * std::norm(sums[harmonic]);
    }
    track.hz[frame] += std::clamp(error / weight * kPitchRate / (2 * half), -0.05F * hz, 0.05F * hz);
  }
}

}  // namespace

float PitchTrack::hz_at(double seconds) const {
  const double position = std::clamp(seconds / kPitchStepSeconds, 0.0, static_cast<double>(hz.size() - 1));
  const auto index = static_cast<std::size_t>(position);
  return std::lerp(hz[index], hz[std::min(index + 1, hz.size() - 1)],
                   static_cast<float>(position - static_cast<double>(index)));
}

bool PitchTrack::voiced_at(double seconds) const {
  return voiced[std::clamp<std::ptrdiff_t>(std::lround(seconds / kPitchStepSeconds), 0,
                                           std::ssize(voiced) - 1)];
}

std::vector<Pitch> PitchTrack::by_frame(int frames, const MelSettings& settings) const {
  std::vector<Pitch> pitch(frames);
  for (int frame = 0; frame < frames; ++frame) {
    const double seconds = (frame + (settings.centered ? 0 : 0.5)) / settings.frames_per_second();
    pitch[frame].hz = hz_at(seconds);
    for (const int step : {-1, 0, 1})
      pitch[frame].voicing += voiced_at(seconds + step * kPitchStepSeconds) ? 1.0F / 3 : 0;
  }
  return pitch;
}

PitchTrack track_pitch(Wave wave) {
  const std::vector<float> band = low_harmonics(std::move(wave));
  std::vector<float> energies(band.size() - kCorrelationWindow);
  for (std::size_t index = 0; index < energies.size(); ++index)
    energies[index] = window_product(&band[index], &band[index]);

  std::vector<PitchFrame> frames;
  for (std::size_t centre = kPitchMargin; centre + kPitchMargin < band.size(); centre += kPitchStep) {
    const std::size_t start = centre - kCorrelationWindow / 2;
    frames.push_back(correlation_peaks(&band[start], &energies[start]));
  }

  // The first search finds the speaker's usual pitch, which keeps the second from jumping an octave.
  PitchTrack track;
  for (const auto& octave : cheapest_path(frames, median_octave(cheapest_path(frames, std::nullopt)))) {
    track.voiced.push_back(octave.has_value());
    track.hz.push_back(std::exp2(octave.value_or(0)));
  }
  bridge_unvoiced(track);
  refine_by_harmonics(band, track);
  bridge_unvoiced(track);
  return track;
}

}  // namespace tacodca::audio
