#include "audio/cepstrum.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <limits>
#include <numbers>
#include <stdexcept>
#include <vector>

namespace tacodca::audio {
namespace {

constexpr int kCoefficients = 13;
constexpr double kRangeDb = 80;
constexpr double kDbPerDistance = 10 / std::numbers::ln10 * std::numbers::sqrt2;

using Cepstrum = std::array<double, kCoefficients>;

std::vector<Cepstrum> cepstra_of(const Spectrogram& mel, const MelSettings& settings) {
  std::vector<Cepstrum> basis(mel.bands);
  for (int band = 0; band < mel.bands; ++band) {
    for (int order = 1; order <= std::min(kCoefficients, mel.bands - 1); ++order) {
      basis[band][order - 1] =
          2.0 / mel.bands * std::cos(std::numbers::pi * order * (band + 0.5) / mel.bands);
    }
  }
  const double to_natural_log = settings.nepers_per_unit();
  const double floor = to_natural_log * std::ranges::max(mel.values) - kRangeDb / 20 * std::numbers::ln10;
  std::vector<Cepstrum> cepstra(mel.frames);
  for (int frame = 0; frame < mel.frames; ++frame) {
    for (int band = 0; band < mel.bands; ++band) {
      const double level = std::max(to_natural_log * mel.frame(frame)[band], floor);
      for (int index = 0; index < kCoefficients; ++index) cepstra[frame][index] += level * basis[band][index];
    }
  }
  return cepstra;
}

double distance(const Cepstrum& first, const Cepstrum& second) {
  double sum = 0;
  for (int index = 0; index < kCoefficients; ++index) {
    sum += (first[index] - second[index]) * (first[index] - second[index]);
  }
  return std::sqrt(sum);
}

/// The mean distance of one spectrogram's frames, each counting once however many frames it is paired with.
struct Side {
  double earlier_frames = 0;
  double sum = 0;
  int pairs = 0;

  double total() const { return earlier_frames + (pairs > 0 ? sum / pairs : 0); }
  Side paired(double distance, bool next_frame) const {
    return next_frame ? Side{total(), distance, 1} : Side{earlier_frames, sum + distance, pairs + 1};
  }
};

struct Path {
  double cost = std::numeric_limits<double>::infinity();
  Side first;
  Side second;
};

bool is_finite(const Spectrogram& mel) {
  return std::ranges::all_of(mel.values, [](float value) { return std::isfinite(value); });
}

}  // namespace

double mcd_dtw(const Spectrogram& first, const Spectrogram& second, const MelSettings& settings) {
  if (first.values.empty() || second.values.empty() || first.bands != second.bands) {
    throw std::invalid_argument(fmt::format("cannot compare {} frames of {} bands with {} frames of {} bands",
                                            first.frames, first.bands, second.frames, second.bands));
  }
  if (!is_finite(first) || !is_finite(second)) return std::numeric_limits<double>::quiet_NaN();

  // Two rows of the table: current[j] is the best path through the frames so far and j frames of `second`.
  const std::vector<Cepstrum> columns = cepstra_of(second, settings);
  std::vector<Path> previous(columns.size() + 1);
  std::vector<Path> current(columns.size() + 1);
  current[0].cost = 0;
  for (const Cepstrum& row : cepstra_of(first, settings)) {
    previous.swap(current);
    current[0] = Path{};
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Path* best = &previous[column];
      for (const Path* other : {&previous[column + 1], &current[column]}) {
        if (other->cost < best->cost) best = other;
      }
      const double apart = distance(row, columns[column]);
      current[column + 1] = {best->cost + apart, best->first.paired(apart, best != &current[column]),
                             best->second.paired(apart, best != &previous[column + 1])};
    }
  }
  return kDbPerDistance *
         std::max(current.back().first.total() / first.frames, current.back().second.total() / second.frames);
}

}  // namespace tacodca::audio
