#pragma once

#include <cstdint>
#include <string_view>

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

/// Empty when all is well.
constexpr std::string_view likely_causes(Verdict verdict) {
  if (verdict == Verdict::kLost) {
    return "a fall in r that came too early or was too large (train.gradual), or too high a "
           "train.learning_rate";
  }
  if (verdict != Verdict::kNotAligning) return {};
  return "too few steps or too little speech, transcripts that do not match their clips, long silences "
         "(see `tacodca check`), or a first r under 4; train.guided_attention helps on small corpora";
}

}  // namespace tacodca::eval
