#pragma once

#include "onnx/parts.h"

namespace tacodca::onnx {

/// Decides when the decoder stalls, is moved on and ends, as synth::StopRule and synth::Decoding do.
/// It is made before its loop begins, and used in the body.
class Progress {
 public:
  Progress(Loop& loop, const Sentence& sentence, const Value& speaker, const model::Voice& voice);

  /// The loop's bound, which is linear in the text's length.
  const Value& step_limit() const { return step_limit_; }
  /// Whether attention has rested so long that the prenet's dropout is to shake it loose.
  Value has_stalled() const;

  struct Verdict {
    Value moves_on;
    Value goes_on;
  };
  /// peak: the strongest token. frames: the step's, normalised.
  Verdict after_step(const Value& peak, const Value& stop_logit, const Value& frames);

 private:
  int r_;
  double frames_per_second_;
  Value tokens_;
  Value step_limit_;
  Value end_token_;  // From here on the stop token counts.
  Value& furthest_token_;
  Value& frames_at_rest_;
  Value& longest_rest_;  // In frames.
  Value& going_on_;      // The probability that no step so far was the last.
};

}  // namespace tacodca::onnx
