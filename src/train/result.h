#pragma once

#include <cstdint>
#include <string>

namespace tacodca::train {

enum class StopReason { kFinished, kStopped, kDiverged, kGaveUp };

struct Result {
  StopReason stop_reason = StopReason::kFinished;
  std::string diagnosis;  ///< Why it failed, if it did.
  std::int64_t step = 0;
  std::int64_t skipped_steps = 0;
  int rollbacks = 0;
};

}  // namespace tacodca::train
