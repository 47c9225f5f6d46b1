#include "audio/fundamental_phase.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>
#include <span>

namespace tacodca::audio {
namespace {

constexpr double kRadiansPerPeriod = 2 * std::numbers::pi;

/// The phase of a demodulated signal about `centre`, in periods. A triangle of four periods cancels the other
/// harmonics. Nothing if the fundamental is over 30 dB under them, as on a telephone.
std::optional<double> phase_offset(std::span<const std::complex<float>> shifted, double centre,
                                   double period) {
  std::complex<double> sum;
  double power = 0;
  const auto end = std::min<std::ptrdiff_t>(std::ssize(shifted), std::lround(centre + 2 * period));
  for (auto index = std::max<std::ptrdiff_t>(0, std::lround(centre - 2 * period)); index < end; ++index) {
    const double weight = (1 - std::abs(static_cast<double>(index) - centre) / (2 * period)) / (2 * period);
    sum += weight * std::complex<double>(shifted[index]);
    power += weight * std::norm(shifted[index]);
  }
  if (2 * std::norm(sum) <= 1e-3 * power) return std::nullopt;
  return std::arg(sum) / kRadiansPerPeriod;
}

}  // namespace

FundamentalPhase::FundamentalPhase(const Wave& wave, const PitchTrack& pitch) : periods_{0} {
  for (std::size_t step = 0; step < pitch.hz.size(); ++step) {
    const double middle = (static_cast<double>(step) + 0.5) * kPitchStepSeconds;
    periods_.push_back(periods_.back() + pitch.hz_at(middle) * kPitchStepSeconds);
  }
  // The integral of the pitch drifts. What is left after demodulating by it says how far.
  std::vector<std::complex<float>> shifted(wave.samples.size());
  for (std::size_t index = 0; index < shifted.size(); ++index) {
    const double periods = at(static_cast<double>(index) / wave.sample_rate);
    shifted[index] =
        wave.samples[index] *
        std::polar(1.0F, static_cast<float>(kRadiansPerPeriod * (std::floor(periods) - periods)));
  }
  double offset = 0;
  std::size_t done = 0;
  for (std::size_t step = 0; step < pitch.hz.size(); ++step) {
    if (!pitch.voiced[step]) continue;
    const double hz = pitch.hz[step];
    const std::optional<double> found = phase_offset(
        shifted, static_cast<double>(step) * kPitchStepSeconds * wave.sample_rate, wave.sample_rate / hz);
    if (!found) continue;
    const auto gap = static_cast<double>(step + 1 - done);
    const double steepest = 0.9 * kMinPitchHz * kPitchStepSeconds;
    const double change = std::remainder(*found - offset, 1);
    if (done == 0) offset = change;
    const double slope = done == 0 ? 0 : std::clamp(change / gap, -steepest, steepest);
    for (; done <= step; ++done) periods_[done] += offset += slope;
  }
  for (; done < periods_.size(); ++done) periods_[done] += offset;
}

double FundamentalPhase::at(double seconds) const {
  const double position = seconds / kPitchStepSeconds;
  const double step = std::clamp(std::floor(position), 0.0, static_cast<double>(periods_.size() - 2));
  const auto index = static_cast<std::size_t>(step);
  return periods_[index] + (position - step) * (periods_[index + 1] - periods_[index]);
}

}  // namespace tacodca::audio
