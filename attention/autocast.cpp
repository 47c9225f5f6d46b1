#include "attention/autocast.h"

#include "ops/device.h"

namespace tacodca::attention {

ops::ExecutionContext autocast_context(at::Device device, ops::Kernels kernels) {
  ops::ExecutionContext context{.device = device, .kernels = kernels};
  const at::DeviceType type = device.is_cuda() ? at::kCUDA : at::kCPU;
  if (at::autocast::is_autocast_enabled(type)) {
    const bool half = at::autocast::get_autocast_dtype(type) == at::kHalf;
    context.precision = half ? amp::Precision::kFp16 : amp::Precision::kBf16;
  }
  return context;
}

AttentionOutputs dca_scan(const Tensor& gates, const std::vector<std::int64_t>& step_counts,
                          const Tensor& weight, const Memory& memory, const DcaWeights& weights,
                          const Tensor& dropout_mask) {
  const std::int64_t batch = std::ssize(step_counts);
  TORCH_CHECK(batch > 0 && gates.dim() == 3 && gates.size(0) == batch && std::ranges::min(step_counts) >= 1 &&
                  std::ranges::max(step_counts) <= gates.size(1),
              "gates of ", gates.sizes(), " do not fit sequences of ", at::IntArrayRef(step_counts),
              " steps");
  const std::int64_t steps = gates.size(1);
  TORCH_CHECK(
      !dropout_mask.defined() || dropout_mask.sizes() == at::IntArrayRef({batch, steps, gates.size(2) / 4}),
      "a dropout mask of ", dropout_mask.sizes(), " does not fit gates of ", gates.sizes());
  const StepLayout layout(step_counts);
  check_memory(memory, layout);

  const at::Device device = gates.device();
  const Tensor places = ops::upload(
      layout.map_rows([&](std::int64_t sequence, std::int64_t step) { return sequence * steps + step; }),
      device);
  const auto pack = [&](const Tensor& padded) {
    return padded.defined() ? padded.flatten(0, 1).index_select(0, places).to(at::kFloat) : padded;
  };
  const auto pad = [&](const Tensor& rows) {
    return rows.new_zeros({batch * steps, rows.size(1)}).index_copy(0, places, rows).view({batch, steps, -1});
  };
  Memory sorted{memory.values.index_select(0, ops::upload(layout.order(), device)).to(at::kFloat), {}};
  for (const std::int64_t sequence : layout.order()) sorted.lengths.push_back(memory.lengths[sequence]);

  const AttentionOutputs rows = Dca(weights).scan({pack(gates), pack(dropout_mask)}, weight, sorted, layout,
                                                  autocast_context(device, ops::Kernels::kFused));
  return {pad(rows.queries), pad(rows.contexts), pad(rows.alignments)};
}

}  // namespace tacodca::attention
