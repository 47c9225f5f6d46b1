#include "attention/fused/attention_record.h"
#include "attention/fused/scan_workspace.h"
#include "ops/device.h"

namespace tacodca::attention {
namespace {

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
    plan_.lstm.kind = in_.feed.kind;
    if (in_.attention)
      plan_.attention =
          record_.emplace(*in_.attention, in_.memory, in_.initial, layout_.rows()).plan_for_gpu();
  }

  std::vector<Tensor> forward() override {
    run_in_workspace(in_, plan_, kernels::Direction::kForward);
    if (!record_) return {state_.hidden};
    return {state_.hidden, record_->contexts(), record_->alignments()};
  }

  std::vector<Tensor> backward(const std::vector<Tensor>& d_outputs) override {
    const Tensor d_cell = zeros_.new_zeros({layout_.sequences(), zeros_.numel()});
    plan_.lstm.d_hidden = floats(d_outputs[0]);
    plan_.lstm.d_cell = floats(d_cell);
    if (!record_) {
      run_in_workspace(in_, plan_, kernels::Direction::kBackward);
      return {in_.feed.gates, d_weight(state_.hidden)};
    }

    record_->begin_backward(d_outputs[1], d_outputs[2]);
    plan_.attention.d_first_row = record_->plan().d_first_row;
    plan_.attention.d_contexts = record_->plan().d_contexts;
    run_in_workspace(in_, plan_, kernels::Direction::kBackward);
    std::vector<Tensor> gradients = record_->gradients(state_.hidden, in_.context);
    gradients.insert(
        gradients.begin(),
        {in_.feed.gates, d_weight(at::cat({record_->contexts(), state_.hidden}, 1)), d_memory(d_outputs[1])});
    return gradients;
  }

 private:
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
    return at::bmm(padded(record_->alignments()).transpose(1, 2), padded(d_contexts));
  }

  ScanInputs in_;
  const StepLayout& layout_;
  at::Device device_;
  kernels::ScanPlan plan_{};
  // What the plan points to.
  Tensor first_rows_;
  Tensor zeros_;
  LstmState state_;
  std::optional<AttentionRecord> record_;
};

}  // namespace

c10::intrusive_ptr<FusedScan> make_gpu_scan(ScanInputs inputs) {
  return c10::make_intrusive<GpuScan>(std::move(inputs));
}

}  // namespace tacodca::attention
