#include "models/tacotron2/gpu_decoder.h"

#include "attention/fused/attention_record.h"
#include "attention/fused/scan_workspace.h"
#include "ops/device.h"

namespace tacodca::model {
namespace {

using attention::floats;
using kernels::LayerKind;

/// Writes a plan's layers in turn, and holds their records: [(1 + steps) * sequences, width].
class DecoderPlanner {
 public:
  DecoderPlanner(kernels::DecoderPlan& plan, const std::vector<GpuDecoder::Layer>& layers)
      : plan_(plan), layers_(layers) {}

  LayerKind next_kind() const { return layers_[plan_.layer_count].kind; }
  Tensor record(std::int64_t width) {
    return held_.emplace_back(
        layers_[0].weight.new_empty({(1 + DecodedChunk::kSteps) * plan_.sequences, width}));
  }
  Tensor starting_from(const Tensor& record, const Tensor& state) const {
    record.narrow(0, 0, plan_.sequences).copy_(state);
    return record;
  }
  /// As an input, a record gives the step before, and this the same step.
  Tensor now(const Tensor& record) const { return record.slice(0, plan_.sequences); }

  kernels::DecoderLayer& add(const std::vector<Tensor>& inputs, const Tensor& out) {
    const GpuDecoder::Layer& weights = layers_[plan_.layer_count];
    kernels::DecoderLayer& layer = plan_.layers[plan_.layer_count++];
    layer = {.kind = weights.kind,
             .cell_kind = weights.cell_kind,
             .operands = static_cast<int>(weights.weight.size(1)),
             .products = static_cast<int>(weights.weight.size(0)),
             .bias = floats(weights.bias),
             .out = floats(out)};
    for (std::size_t i = 0; i < inputs.size(); ++i)
      layer.inputs[i] = {floats(inputs[i]), static_cast<int>(inputs[i].size(1)),
                         static_cast<int>(inputs[i].stride(0))};
    return layer;
  }

  Tensor add_linear(const std::vector<Tensor>& inputs, const Tensor& mask = {}) {
    Tensor out = record(layers_[plan_.layer_count].weight.size(0));
    add(inputs, out).mask = floats(mask);
    return out;
  }

  /// With `residual`, a record, that becomes the record of itself plus the hidden state.
  attention::LstmState add_rnn(std::vector<Tensor> inputs, const attention::LstmState& state,
                               Tensor* residual = nullptr) {
    const std::int64_t width = state.hidden.size(1);
    attention::LstmState states{starting_from(record(width), state.hidden),
                                starting_from(record(width), state.cell)};
    inputs.push_back(states.hidden);
    kernels::DecoderLayer& layer = add(inputs, states.hidden);
    layer.cell = floats(states.cell);
    if (residual != nullptr) {
      layer.residual = floats(std::exchange(*residual, record(width)));
      layer.sum = floats(*residual);
    }
    return states;
  }

 private:
  kernels::DecoderPlan& plan_;
  const std::vector<GpuDecoder::Layer>& layers_;
  std::vector<Tensor> held_;
};

}  // namespace

DecodedChunk::DecodedChunk(DecoderState states, Tensor results)
    : states_(std::move(states)),
      results_(std::move(results)),
      sequences_(at::arange(results_.size(0) / kSteps)) {}

Tensor DecodedChunk::take_step() { return results_.index_select(0, rows_at(taken_++)); }

DecoderState DecodedChunk::state(const DecoderState& earlier) const {
  DecoderState state = states_.select_rows(ops::upload(rows_at(taken_), earlier.last_frame.device()));
  std::vector<Tensor>& carried = state.attention.carried;
  carried.insert(carried.end(), earlier.attention.carried.begin() + 1, earlier.attention.carried.end());
  return state;
}

GpuDecoder::GpuDecoder(std::vector<Layer> layers, attention::KernelWeights attention, bool use_graphs)
    : layers_(std::move(layers)), attention_(std::move(attention)), use_graphs_(use_graphs) {
  TORCH_CHECK(layers_.size() <= kernels::kMaxDecoderLayers, "a decoder of ", layers_.size(),
              " layers has too many");
  for (Layer& layer : layers_) layer.weight = layer.weight.contiguous();
}

DecodedChunk GpuDecoder::decode(const DecoderState& state, const attention::Memory& memory,
                                const std::array<Tensor, 2>& prenet_masks) {
  const auto sequences = static_cast<int>(state.last_frame.size(0));
  const std::int64_t bands = state.last_frame.size(1);
  attention::AttentionRecord attended(attention_, memory, state.attention,
                                      (1 + DecodedChunk::kSteps) * sequences);
  kernels::ScanPlan plan{.steps = DecodedChunk::kSteps,
                         .attention = attended.plan_for_gpu(),
                         .decoder = {.sequences = sequences}};
  DecoderPlanner planner(plan.decoder, layers_);

  const Tensor output = planner.record(layers_.back().weight.size(0));
  const Tensor contexts = planner.starting_from(attended.contexts(), state.attention.context);
  DecoderState states{.last_frame = planner.starting_from(output.narrow(1, output.size(1) - 1 - bands, bands),
                                                          state.last_frame),
                      .attention = {attended.alignments(), contexts, {attended.carried()}}};
  Tensor prenet = states.last_frame;
  for (const Tensor& mask : prenet_masks) prenet = planner.now(planner.add_linear({prenet}, mask));
  states.query = planner.add_rnn({prenet, contexts}, state.query);
  planner.add({planner.now(states.query.hidden)}, {});

  std::vector<Tensor> values{planner.now(states.query.hidden), planner.now(contexts)};
  Tensor residual = planner.next_kind() == LayerKind::kLinear ? planner.add_linear(values) : Tensor();
  for (const attention::LstmState& hidden : state.hidden) {
    if (residual.defined()) {
      states.hidden.push_back(planner.add_rnn({planner.now(residual)}, hidden, &residual));
      values = {planner.now(residual)};
    } else {
      states.hidden.push_back(planner.add_rnn(values, hidden));
      values[0] = planner.now(states.hidden.back().hidden);
    }
  }
  planner.add(values, output);

  run(plan);
  return {std::move(states), at::cat({planner.now(output), planner.now(attended.alignments())}, 1).cpu()};
}

void GpuDecoder::run(kernels::ScanPlan plan) {
  const Tensor& like = layers_[0].weight;
  const std::lock_guard lock(attention::accelerator_mutex());
  const c10::DeviceGuard guard(like.device());
  const int rows = kernels::ScanLoop::bucket(plan.decoder.sequences);
  Workspace& workspace = workspaces_[rows];
  if (!workspace.plan.defined()) {
    std::int64_t widest = 0;
    for (const Layer& layer : layers_)
      widest = std::max({widest, layer.weight.size(0), layer.weight.size(1)});
    workspace = {like.new_zeros({rows, widest}), like.new_zeros({rows, widest}),
                 like.new_empty({sizeof(plan) / sizeof(float)})};
  }
  plan.decoder.operand = floats(workspace.operand);
  plan.decoder.product = floats(workspace.product);
  auto* on_device = static_cast<kernels::ScanPlan*>(workspace.plan.data_ptr());
  kernels::Accelerator& accelerator = ops::accelerator(like.device());
  const auto queue = [&](kernels::Stream stream) {
    accelerator.launch(kernels::ScanKernel::kDecoderLayer, on_device, 0, rows, stream);
    for (int done = 0; done < plan.steps * plan.decoder.layer_count; ++done) {
      const Tensor& weight = layers_[done % layers_.size()].weight;
      const auto products = static_cast<int>(weight.size(0)), operands = static_cast<int>(weight.size(1));
      accelerator.multiply({true, products, rows, operands, floats(weight), operands, plan.decoder.operand,
                            plan.decoder.product, kernels::Rounding::kNone},
                           stream);
      accelerator.launch(kernels::ScanKernel::kDecoderLayer, on_device, done + 1, rows, stream);
    }
  };

  const kernels::Stream stream = ops::current_stream(like.device());
  accelerator.store(plan, on_device, stream);
  if (workspace.graph) return workspace.graph(stream);
  queue(stream);  // Before it is captured, so that cuBLAS has loaded these kernels.
  if (use_graphs_) workspace.graph = accelerator.capture(queue);
}

}  // namespace tacodca::model
