#include "attention/metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tacodca::attention {
namespace {

constexpr float kNegligibleWeight = 2e-3F;
constexpr float kLeastStepWeight = 0.15F;
/// The peak hops by a token or two between neighbours that sound alike.
constexpr int kJitterTokens = 2;

}  // namespace

std::optional<int> strongest_token(const float* weights, int count) {
  int strongest = 0;
  float most = count > 0 ? weights[0] : 0, total = 0;
  for (int token = 0; token < count; ++token) {
    total += weights[token];
    if (weights[token] > most) std::tie(strongest, most) = std::pair(token, weights[token]);
  }
  return total < kLeastStepWeight ? std::nullopt : std::optional(strongest);
}

void Alignment::append(const float* weights, int first_token, int count) {
  for (int index = 0; index < count; ++index) {
    if (weights[index] > kNegligibleWeight)
      weights_.push_back({steps(), first_token + index, weights[index]});
  }
  const std::optional<int> peak = strongest_token(weights, count);
  steps_without_peak_ = peak ? 0 : steps_without_peak_ + 1;
  const int previous = peaks_.empty() ? first_token : peaks_.back();
  peaks_.push_back(peak ? first_token + *peak : previous);
}

void Alignment::shorten(int tokens) {
  tokens_ = tokens;
  for (int& peak : peaks_) peak = std::min(peak, tokens - 1);
  for (Weight weight : std::exchange(weights_, {})) {
    weight.token = std::min(weight.token, tokens - 1);
    if (!weights_.empty() && weights_.back().step == weight.step && weights_.back().token == weight.token) {
      weights_.back().value += weight.value;
    } else {
      weights_.push_back(weight);
    }
  }
}

std::vector<double> token_end_frames(const Alignment& alignment, int r, int frames) {
  const auto frames_of = [&](int step) { return std::min(r, frames - step * r); };
  std::vector<double> ends(alignment.tokens());
  std::vector<double> unclaimed(alignment.steps(), 1);
  for (const auto& [step, token, value] : alignment.weights()) {
    ends[token] += static_cast<double>(value) * frames_of(step);
    unclaimed[step] -= value;
  }
  // Negligible weights go to the step's strongest token.
  for (int step = 0; step < alignment.steps(); ++step)
    ends[alignment.peaks()[step]] += unclaimed[step] * frames_of(step);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  return ends;
}

ReadingErrors reading_errors(const Alignment& alignment, double expected_advance) {
  const double longest_advance = 2 * expected_advance + 2 * kJitterTokens;
  ReadingErrors errors;
  int furthest = 0;
  for (const int peak : alignment.peaks()) {
    if (peak - furthest > longest_advance) ++errors.skips;
    const bool went_back = furthest - peak > kJitterTokens;
    if (went_back) ++errors.repeats;
    furthest = went_back ? peak : std::max(furthest, peak);
  }
  const int reached = alignment.steps() == 0 ? 0 : std::ranges::max(alignment.peaks());
  if (alignment.tokens() - 1 - reached > kEndSlackTokens + expected_advance) ++errors.skips;
  return errors;
}

double focus(const Alignment& alignment) {
  const std::vector<Alignment::Weight>& weights = alignment.weights();
  std::vector<float> best(alignment.tokens());
  std::vector<float> nearby(alignment.tokens());
  const auto for_neighbours = [&](const Alignment::Weight& weight, const auto& function) {
    for (int token = std::max(weight.token - 1, 0); token < std::min(weight.token + 2, alignment.tokens());
         ++token) {
      function(token);
    }
  };
  for (auto begin = weights.begin(), end = begin; begin != weights.end(); begin = end) {
    for (; end != weights.end() && end->step == begin->step; ++end) {
      for_neighbours(*end, [&](int token) { nearby[token] += end->value; });
    }
    for (auto weight = begin; weight != end; ++weight) {
      for_neighbours(
          *weight, [&](int token) { best[token] = std::max(best[token], std::exchange(nearby[token], 0)); });
    }
  }
  return std::accumulate(best.begin(), best.end(), 0.0) / alignment.tokens();
}

double distance_from_line(const Alignment& alignment) {
  const std::vector<int>& peaks = alignment.peaks();
  const int steps = alignment.steps();
  if (steps < 3) return 0;
  const double mean_peak = std::accumulate(peaks.begin(), peaks.end(), 0.0) / steps;
  double step_spread = 0;
  double peak_spread = 0;
  double shared = 0;
  for (int step = 0; step < steps; ++step) {
    const double x = step - (steps - 1) / 2.0;
    const double y = peaks[step] - mean_peak;
    step_spread += x * x;
    peak_spread += y * y;
    shared += x * y;
  }
  return std::sqrt(std::max(0.0, peak_spread - shared * shared / step_spread) / steps);
}

std::vector<int> straight_line(int tokens, int steps) {
  std::vector<int> path(steps);
  for (int step = 0; step < steps; ++step) path[step] = static_cast<int>((step + 0.5) * tokens / steps);
  return path;
}

std::vector<int> reference_path(std::span<const double> end_seconds, int steps, double step_seconds) {
  std::vector<int> path(steps);
  int token = 0;
  for (int step = 0; step < steps; ++step) {
    while (token + 1 < std::ssize(end_seconds) && end_seconds[token] <= (step + 0.5) * step_seconds) ++token;
    path[step] = token;
  }
  return path;
}

double within_one_token(std::span<const int> path, std::span<const int> reference) {
  int close = 0;
  for (std::size_t step = 0; step < path.size(); ++step)
    close += std::abs(path[step] - reference[step]) <= 1 ? 1 : 0;
  return static_cast<double>(close) / static_cast<double>(path.size());
}

}  // namespace tacodca::attention
