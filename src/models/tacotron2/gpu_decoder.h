#pragma once

// Autoregressive decoding on a GPU. Each chunk of steps takes one graph launch and one download. The state
// after every step is kept, so the host can judge the steps one by one, and go on from any of them.

#include <map>
#include <mutex>

#include "attention/fused/fused_mechanism.h"
#include "backend/scan_loop.h"
#include "models/tacotron2/decoder_state.h"

namespace tacodca::model {

/// Steps that have been decoded ahead.
class DecodedChunk {
 public:
  static constexpr int kSteps = kernels::ScanLoop::kChunkSteps;

  /// `states` has rows for the start and for each step; `results`, on the host, for each step.
  DecodedChunk(DecoderState states, Tensor results);

  bool is_spent() const { return taken_ == kSteps; }
  /// The next step's output and alignment, side by side: [rows, the output layer's width + tokens].
  Tensor take_step();
  /// The decoder's state after the steps taken so far. Tensors that no step changes come from `earlier`.
  DecoderState state(const DecoderState& earlier) const;
  /// Goes on with these rows only.
  void keep(const Tensor& rows) { sequences_ = sequences_.index_select(0, rows); }

 private:
  Tensor rows_at(int step) const { return sequences_ + step * results_.size(0) / kSteps; }

  DecoderState states_;
  Tensor results_;
  Tensor sequences_;
  int taken_ = 0;
};

class GpuDecoder {
 public:
  struct Layer {
    kernels::LayerKind kind;
    Tensor weight;  ///< [products, operands]
    Tensor bias;    ///< Optional.
    kernels::CellKind cell_kind = kernels::CellKind::kLstm;
  };

  /// `layers` are, in order: the prenet's two, the attention RNN, the attention's query layer, for residual
  /// RNNs the linear layer before them, the decoder RNNs, and the output layer.
  GpuDecoder(std::vector<Layer> layers, attention::KernelWeights attention, bool use_graphs);

  /// prenet_masks: [DecodedChunk::kSteps * rows, the layer's width].
  DecodedChunk decode(const DecoderState& state, const attention::Memory& memory,
                      const std::array<Tensor, 2>& prenet_masks);
  std::int64_t width_of(std::size_t layer) const { return layers_[layer].weight.size(0); }

  /// Whether the GPU's kernels can be trusted. `check` decides that, and is called only the first time.
  bool is_sound(const std::function<bool()>& check) {
    std::call_once(checked_, [&] { is_sound_ = check(); });
    return is_sound_;
  }

 private:
  struct Workspace {
    Tensor operand, product, plan;
    kernels::Accelerator::Graph graph;
  };

  void run(kernels::ScanPlan plan);

  std::vector<Layer> layers_;
  attention::KernelWeights attention_;
  bool use_graphs_;
  std::map<int, Workspace> workspaces_;  // Keyed by the number of rows in their buffers.
  std::once_flag checked_;
  bool is_sound_ = false;
};

}  // namespace tacodca::model
