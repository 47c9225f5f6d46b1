#include "attention/fused/dca_buffers.h"
#include "attention/fused/scan_workspace.h"
#include "backend/block_executor.h"
#include "backend/kernels/dca_step.h"
#include "ops/device.h"

namespace tacodca::attention {
namespace {

float* floats(const Tensor& tensor) { return tensor.defined() ? tensor.data_ptr<float>() : nullptr; }

/// Writes the plan, and does the large matmuls after the steps. A tensor may be dropped once the work on it
/// is queued, because LibTorch hands its memory on in the order of the stream.
class GpuScan : public FusedScan {
 public:
  explicit GpuScan(ScanInputs inputs)
      : in_(std::move(inputs)),
        layout_(in_.layout),
        device_(in_.weight.device()),
        first_rows_(ops::upload(layout_.first_rows(), device_)),
        zeros_(in_.weight.new_zeros({in_.weight.size(0) / 4})),
        state_{zeros_.new_empty({layout_.rows(), zeros_.numel()}),
               zeros_.new_empty({layout_.rows(), zeros_.numel()})} {
    plan_.first_rows = first_rows_.const_data_ptr<std::int64_t>();
    plan_.lstm = {floats(in_.feed.hidden_mask), floats(in_.feed.cell_mask), floats(zeros_),
                  floats(in_.feed.gates),       floats(state_.hidden),      floats(state_.cell)};
    if (in_.dca) plan_attention(dca_.emplace(*in_.dca, in_.memory.values.size(2)));
  }

  std::vector<Tensor> forward() override {
    run_in_workspace(in_, plan_, kernels::Direction::kForward);
    if (!dca_) return {state_.hidden};
    return {state_.hidden, record_.state.context, record_.state.alignment};
  }

  std::vector<Tensor> backward(const std::vector<Tensor>& d_outputs) override {
    const Tensor d_cell = zeros_.new_zeros({layout_.sequences(), zeros_.numel()});
    plan_.lstm.d_hidden = floats(d_outputs[0]);
    plan_.lstm.d_cell = floats(d_cell);
    if (!dca_) {
      run_in_workspace(in_, plan_, kernels::Direction::kBackward);
      return {in_.feed.gates, d_weight(state_.hidden)};
    }

    const DcaBackwardBuffers b(dca_->weights(), in_.memory, layout_);
    plan_.dca.d_contexts = floats(d_outputs[1]);
    plan_.dca.d_first_row = {floats(b.memory_transpose),  b.memory_transpose.size(2), nullptr,
                             floats(d_outputs[2]),        floats(b.d_log_alignment),  floats(b.d_keys),
                             floats(b.d_dynamic_filters), floats(b.d_static_filters), floats(b.d_mix),
                             floats(b.d_mix_bias),        floats(b.d_energy)};
    run_in_workspace(in_, plan_, kernels::Direction::kBackward);
    std::vector<Tensor> gradients = b.d_weights(record_, state_.hidden, in_.context);
    gradients.insert(gradients.begin(),
                     {in_.feed.gates, d_weight(at::cat({record_.state.context, state_.hidden}, 1)),
                      d_memory(d_outputs[1])});
    return gradients;
  }

 private:
  void plan_attention(const DcaOperands& dca) {
    const auto tokens = static_cast<int>(in_.memory.values.size(1));
    lengths_ = ops::upload(in_.memory.lengths, device_);
    first_ = initial_dca_state(in_.memory);
    record_ = dca.allocate(layout_.rows(), tokens);
    const std::int64_t scratch_floats = kernels::DcaScratch(dca.model(), tokens).size;
    if (kernels::kReductionFloats + scratch_floats > ops::accelerator(device_).shared_floats())
      scratch_ = zeros_.new_empty({layout_.sequences(), scratch_floats});
    plan_.dca = {.model = dca.model(),
                 .tokens = tokens,
                 .lengths = lengths_.const_data_ptr<std::int64_t>(),
                 .first_log_alignment = floats(first_.log_alignment),
                 .first_alignment = floats(first_.alignment),
                 .first_row = {.memory = floats(in_.memory.values),
                               .key = floats(record_.keys),
                               .log_alignment = floats(record_.state.log_alignment),
                               .alignment = floats(record_.state.alignment),
                               .context = floats(record_.state.context)},
                 .scratch = floats(scratch_),
                 .scratch_floats = scratch_floats};
  }

  /// `carried` is what each row passed to the next step's matmul. The first step was given zeros.
  Tensor d_weight(const Tensor& carried) const {
    if (layout_.steps() == 1) return at::zeros_like(in_.weight);
    std::vector<std::int64_t> previous = layout_.map_rows([&](std::int64_t sequence, std::int64_t step) {
      return step == 0 ? 0 : layout_.row(sequence, step - 1);
    });
    previous.erase(previous.begin(), previous.begin() + layout_.sequences());
    return ops::matmul(in_.feed.gates.slice(0, layout_.sequences()).t(),
                       carried.index_select(0, ops::upload(previous, device_)), in_.context);
  }

  Tensor d_memory(const Tensor& d_contexts) const {
    const auto place = [&](std::int64_t sequence, std::int64_t step) {
      return layout_.row(sequence, 0) * layout_.steps() + step;
    };
    const Tensor places = ops::upload(layout_.map_rows(place), device_);
    const auto padded = [&](const Tensor& rows) {  // [sequences, steps, columns]
      return rows.new_zeros({layout_.sequences() * layout_.steps(), rows.size(1)})
          .index_copy_(0, places, rows)
          .view({layout_.sequences(), layout_.steps(), -1});
    };
    return at::bmm(padded(record_.state.alignment).transpose(1, 2), padded(d_contexts));
  }

  ScanInputs in_;
  const StepLayout& layout_;
  at::Device device_;
  kernels::ScanPlan plan_{};
  // What the plan points to.
  Tensor first_rows_;
  Tensor zeros_;
  LstmState state_;
  std::optional<DcaOperands> dca_;
  Tensor lengths_;
  DcaState first_;
  DcaRecord record_;
  Tensor scratch_;
};

}  // namespace

c10::intrusive_ptr<FusedScan> make_gpu_scan(ScanInputs inputs) {
  return c10::make_intrusive<GpuScan>(std::move(inputs));
}

}  // namespace tacodca::attention
