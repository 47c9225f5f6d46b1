#include "attention/packed_matrix.h"

namespace tacodca::attention {

PackedMatrix::PackedMatrix(const Tensor& matrix) : columns_(matrix.size(1)) {
  const std::int64_t depth = matrix.size(0);
  const std::int64_t width = 2 * kernels::cpu_kernels().lanes;
  panels_ = at::empty({(columns_ + width - 1) / width, depth, width}, at::kFloat);
  const Rows panels(panels_);
  const float* values = matrix.const_data_ptr<float>();
  const std::int64_t row_stride = matrix.stride(0);
  const std::int64_t column_stride = matrix.stride(1);
  for_each_piece(panels_.size(0), depth * width, [&](std::int64_t panel) {
    const std::int64_t used = std::min(width, columns_ - panel * width);
    for (std::int64_t row = 0; row < depth; ++row) {
      const float* from = values + row * row_stride + panel * width * column_stride;
      float* to = panels[panel] + row * width;
      for (std::int64_t column = 0; column < used; ++column) to[column] = from[column * column_stride];
    }
  });
}

void PackedMatrix::multiply(const Tensor& left, const Tensor& out, bool accumulate) const {
  const auto rows = static_cast<int>(out.size(0));
  const auto depth = static_cast<int>(panels_.size(1));
  const std::int64_t width = panels_.size(2);
  TORCH_CHECK(left.size(0) >= rows && left.size(1) == depth && out.size(1) == columns_, "cannot multiply ",
              left.sizes(), " by [", depth, ", ", columns_, "] into ", out.sizes());
  const Rows inputs(left);
  const Rows outputs(out);
  const Rows panels(panels_);
  const auto product = kernels::cpu_kernels().product;
  // Few rows are bound by reading the panel, which costs about as much as four rows of arithmetic.
  for_each_piece(panels_.size(0), std::max(rows, 4) * depth * width, [&](std::int64_t panel) {
    product({outputs[0] + panel * width, outputs.stride(), inputs[0], inputs.stride(), 1, panels[panel], width, rows,
             static_cast<int>(std::min(width, columns_ - panel * width)), depth, accumulate});
  });
}

}  // namespace tacodca::attention
