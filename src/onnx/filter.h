#pragma once

#include "models/vocoders/mixed_excitation.h"
#include "onnx/layers.h"

namespace tacodca::onnx {

/// Each is [frames * subframes, its points], and means what it does in model::FilterControls.
struct FilterControls {
  Value envelope;
  Value aperiodicity;
  Value excess_phase;
};

/// model::MixedExcitation with its noise, for one block of frames after another. It is made before its loop
/// begins, and used in the body.
class Filter {
 public:
  /// The first block begins at `first_frame`.
  Filter(Loop& loop, Graph& graph, const model::MixedExcitation& filter, int hop, int first_frame);

  /// frames: their numbers. pulses: [1 + frames + 1, hop].
  /// Returns [frames, hop], which is delay_samples() late.
  Value operator()(const FilterControls& controls, const Value& frames, const Value& pulses);

  int delay_samples() const { return tables_.margin + tables_.advance; }

 private:
  struct Complex {
    Value real;
    Value imaginary;
  };

  /// source: [1 + frames + 1, hop].  Returns [frames, subframes * bins].
  Complex spectra(const Value& source) const;
  /// sounds: [frames, hops * hop], each a hop later than the last.  Returns [frames, hop].
  Value overlap_add(const Value& sounds);

  model::MixedExcitation::Tables tables_;
  int hop_;
  int first_frame_;
  int hops_;         // That a frame's sound reaches into.
  Value& ringing_;   // The sounds of the last hops - 1 frames.
  Complex forward_;  // The windows and the DFT, [hop + 2 * margin, subframes * bins].
  Complex inverse_;  // [bins, hops * hop]
  Complex noise_;    // Spectra, which repeat.
};

}  // namespace tacodca::onnx
