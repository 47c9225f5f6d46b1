#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "config/recipe.h"
#include "eval/scores.h"

namespace tacodca::eval {

enum class Verdict { kAligning, kAligned, kLost, kNotAligning };

/// Healthy runs of every size align well before this.
inline constexpr std::int64_t kPatienceSteps = 10'000;

/// A run is given half of its steps to align, and never more than kPatienceSteps.
constexpr Verdict judge(bool aligned_now, bool aligned_before, std::int64_t step, std::int64_t total_steps) {
  if (aligned_now) return Verdict::kAligned;
  if (aligned_before) return Verdict::kLost;
  return 2 * step >= total_steps || step >= kPatienceSteps ? Verdict::kNotAligning : Verdict::kAligning;
}

constexpr std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::kAligning) return "aligning";
  if (verdict == Verdict::kAligned) return "aligned";
  return verdict == Verdict::kLost ? "lost" : "not aligning";
}

/// What is known of a run, beside its verdict.
struct Circumstances {
  const config::TrainSettings& train;
  const Scores& scores;
  double speech_minutes;
  bool reads_letters;
  audio::CleanupSettings cleanup;
};

/// The causes of a bad verdict that apply to this run, the likeliest first. Empty when all is well.
std::string likely_causes(Verdict verdict, const Circumstances& run);

/// The same for a voice that aligns, and yet stalls or skips when it speaks unaided.
std::string likely_causes_of_misreading(const Circumstances& run);

}  // namespace tacodca::eval
