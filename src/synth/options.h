#pragma once

#include <cstdint>
#include <string>

namespace tacodca::synth {

struct GenerateOptions {
  /// "fp32"; "bf16"; or "int8", which has 8-bit weights in the decoder's LSTMs.
  std::string weights = "fp32";
  double limit_frames_per_token = 0;  ///< 0 follows the speaker's pace.
  std::int64_t band_tokens = 256;     ///< How much of a long text attention sees at a time: its window.
  std::string device = "cpu";         ///< Or "cuda:N".
};

}  // namespace tacodca::synth
