#include "ops/packed_matrix.h"

namespace tacodca::ops {
namespace {

using kernels::kPanelColumns;

// A block of rows and a block of a panel fit in a core's second-level cache together.
constexpr int kRowBlock = 192;
constexpr int kDepthBlock = 512;
/// Not a power of two, so that the rows of a tile do not share a cache set.
constexpr int kStagedStride = kDepthBlock + 32;
/// A micro-kernel is compiled and kept for each shape, so sizes are rounded up to few.
constexpr int kDepthUnit = 32;
constexpr int kRowUnit = 24;
constexpr int kColumnUnit = 16;

constexpr std::int64_t ceil_div(std::int64_t size, std::int64_t unit) { return (size + unit - 1) / unit; }
constexpr std::int64_t round_up(std::int64_t size, std::int64_t unit) { return ceil_div(size, unit) * unit; }
constexpr int padded_rows(int rows) { return rows <= 64 ? rows : static_cast<int>(round_up(rows, kRowUnit)); }

/// Copies part of `matrix`, and zeros up to `padded_rows` by `padded_columns`.
void copy_padded(const kernels::CpuKernels& cpu, const Tensor& matrix, std::int64_t first_row,
                 std::int64_t first_column, kernels::Block block, int padded_rows, int padded_columns) {
  block.from_stride = matrix.stride(0);
  block.from_step = matrix.stride(1);
  block.from =
      matrix.const_data_ptr<float>() + first_row * block.from_stride + first_column * block.from_step;
  cpu.copy_block(block);
  for (int row = block.columns < padded_columns ? 0 : block.rows; row < padded_rows; ++row) {
    float* to = block.to + row * block.to_stride;
    std::fill(to + (row < block.rows ? block.columns : 0), to + padded_columns, 0.0F);
  }
}

/// At least `count` floats of this thread's, aligned to a cache line.
float* scratch(std::int64_t count) {
  thread_local std::vector<float> buffer;
  if (std::ssize(buffer) < count + 16) buffer = std::vector<float>(count + 16);
  void* start = buffer.data();
  std::size_t room = buffer.size() * sizeof(float);
  return static_cast<float*>(std::align(64, count * sizeof(float), start, room));
}

/// The step of 8-bit values that span dimension 1.
Tensor int8_scales(const Tensor& values) {
  return at::maximum(values.amax(1, /*keepdim=*/true), -values.amin(1, /*keepdim=*/true)).clamp_min_(1e-20) /
         127;
}

}  // namespace

Tensor rounded_to_int8(const Tensor& weight) {
  const Tensor scales = int8_scales(weight);
  return (weight / scales).round_().mul_(scales);
}

PackedMatrix::PackedMatrix(const Tensor& matrix, const ExecutionContext& context)
    : cpu_(context.cpu),
      precision_(context.matmul_precision()),
      native_bf16_(precision_.native_bf16(*cpu_)),
      depth_(matrix.size(0)),
      columns_(matrix.size(1)),
      panels_(at::empty({ceil_div(columns_, kPanelColumns), round_up(depth_, kDepthUnit), kPanelColumns},
                        precision_.bf16_weights() ? at::kBFloat16 : at::kFloat)) {
  pack(matrix);
  if (precision_.int8_weights) quantize();
}

void PackedMatrix::pack(const Tensor& matrix) {
  constexpr int kTile = kDepthUnit * kPanelColumns;
  const std::int64_t panels = panels_.size(0);
  const std::int64_t tiles = panels_.size(1) / kDepthUnit;
  const bool along_rows = matrix.stride(1) == 1;  // Tiles are taken in the order that memory has them.
  void* packed = panels_.data_ptr();
  const bool narrows = precision_.bf16_weights();
  parallel_for_each(panels * tiles, 4 * kTile, [&](std::int64_t index) {
    const std::int64_t panel = along_rows ? index % panels : index / tiles;
    const std::int64_t tile = along_rows ? index / panels : index % tiles;
    const std::int64_t offset = (panel * tiles + tile) * kTile;
    alignas(64) std::array<float, kTile> wide;
    copy_padded(
        *cpu_, matrix, tile * kDepthUnit, panel * kPanelColumns,
        {.to = narrows ? wide.data() : static_cast<float*>(packed) + offset,
         .to_stride = kPanelColumns,
         .rows = static_cast<int>(std::min<std::int64_t>(kDepthUnit, depth_ - tile * kDepthUnit)),
         .columns = static_cast<int>(std::min<std::int64_t>(kPanelColumns, columns_ - panel * kPanelColumns)),
         .rounding = precision_.rounding},
        kDepthUnit, kPanelColumns);
    if (narrows)
      cpu_->interleave_bf16(wide.data(), static_cast<std::uint32_t*>(packed) + offset / 2, kDepthUnit);
  });
}

void PackedMatrix::quantize() {
  scales_ = int8_scales(panels_);
  panels_ = panels_.div_(scales_).round_().to(at::kChar);
}

const void* PackedMatrix::stage(const Tensor& left, std::int64_t first_row, int rows) const {
  constexpr int kStrip = 48;  // Rows narrowed at a time, while they are in the cache.
  const std::int64_t block_size = std::int64_t{padded_rows(rows)} * kStagedStride;
  float* wide =
      scratch(kStrip * kStagedStride + ceil_div(depth_, kDepthBlock) * block_size / (native_bf16_ ? 2 : 1));
  float* staged = wide + kStrip * kStagedStride;
  for (std::int64_t first = 0, offset = 0; first < depth_; first += kDepthBlock, offset += block_size) {
    const auto depth = static_cast<int>(std::min<std::int64_t>(kDepthBlock, depth_ - first));
    const auto padded_depth = static_cast<int>(round_up(depth, kDepthUnit));
    const int strip = native_bf16_ ? kStrip : kRowBlock;
    for (int row = 0; row < padded_rows(rows); row += strip) {
      const int count = std::min(strip, padded_rows(rows) - row);
      copy_padded(*cpu_, left, first_row + row, first,
                  {.to = native_bf16_ ? wide : staged + offset,
                   .to_stride = kStagedStride,
                   .rows = std::clamp(rows - row, 0, count),
                   .columns = depth,
                   .rounding = precision_.rounding},
                  count, padded_depth);
      for (int i = 0; native_bf16_ && i < count; ++i) {
        cpu_->narrow_bf16(wide + i * kStagedStride,
                          reinterpret_cast<std::uint16_t*>(staged) + offset + (row + i) * kStagedStride,
                          padded_depth);
      }
    }
  }
  return staged;
}

void PackedMatrix::multiply_panel(const void* staged, int rows, std::int64_t panel, float* sums) const {
  const std::int64_t padded_depth = panels_.size(1);
  const std::int64_t columns =
      std::min<std::int64_t>(kPanelColumns, round_up(columns_ - panel * kPanelColumns, kColumnUnit));
  const void* packed = panels_.const_data_ptr();
  for (std::int64_t first = 0; first < padded_depth; first += kDepthBlock) {
    const auto depth = static_cast<int>(std::min<std::int64_t>(kDepthBlock, padded_depth - first));
    const std::int64_t left = first / kDepthBlock * padded_rows(rows) * kStagedStride;
    const std::int64_t right = (panel * padded_depth + first) * kPanelColumns;
    const auto run = [&]<class Stored>(Stored /*type*/) {
      torch_private::brgemm({padded_rows(rows), columns, depth, kStagedStride, kPanelColumns, first > 0},
                            static_cast<const Stored*>(staged) + left,
                            static_cast<const Stored*>(packed) + right, sums);
    };
    const kernels::Matmul widened{.out = sums,
                                  .left = native_bf16_ ? nullptr : static_cast<const float*>(staged) + left,
                                  .left_stride = kStagedStride,
                                  .rows = rows,
                                  .columns = static_cast<int>(columns),
                                  .depth = depth,
                                  .accumulate = first > 0};
    if (precision_.int8_weights) {
      cpu_->multiply_int8(widened, static_cast<const std::int8_t*>(packed) + right);
    } else if (native_bf16_) {
      run(at::BFloat16());
    } else if (precision_.bf16_weights()) {
      cpu_->multiply_bf16(widened, static_cast<const std::uint32_t*>(packed) + right / 2);
    } else {
      run(float());
    }
  }
}

void PackedMatrix::multiply(const Tensor& left, const Tensor& out, const Tensor& bias,
                            bool accumulate) const {
  const std::int64_t rows = out.size(0);
  TORCH_CHECK(left.size(0) >= rows && left.size(1) == depth_ && out.size(1) == columns_ &&
                  (!bias.defined() || (bias.numel() == columns_ && bias.is_contiguous())),
              "cannot multiply ", left.sizes(), " by [", depth_, ", ", columns_, "] into ", out.sizes());
  if (rows == 0) return;
  const Rows outputs(out), biases(bias), scales(scales_);
  const std::int64_t panels = panels_.size(0);
  // Blocks of even size share evenly between threads.
  const std::int64_t block_rows = round_up(ceil_div(rows, ceil_div(rows, kRowBlock)), kRowUnit);
  // Few rows are bound by reading the panel, which costs about as much as eight rows of arithmetic.
  const std::int64_t cost = std::clamp<std::int64_t>(rows, 8, block_rows) * depth_ * kPanelColumns / 4;
  parallel_workers(ceil_div(rows, block_rows) * panels, cost, [&](auto next) {
    alignas(64) std::array<float, kRowBlock * kPanelColumns> sums;
    const void* staged = nullptr;
    std::int64_t staged_row = -1;
    while (const auto index = next()) {
      const std::int64_t first_row = *index / panels * block_rows;
      const auto count = static_cast<int>(std::min(block_rows, rows - first_row));
      const std::int64_t panel = *index % panels;
      const std::int64_t first_column = panel * kPanelColumns;
      if (std::exchange(staged_row, first_row) != first_row) staged = stage(left, first_row, count);
      multiply_panel(staged, count, panel, sums.data());
      cpu_->finish_block(
          {sums.data(), kPanelColumns, 1, outputs[first_row] + first_column, outputs.stride(), count,
           static_cast<int>(std::min<std::int64_t>(kPanelColumns, columns_ - first_column)),
           precision_.rounding},
          {scales[panel], biases[first_column], accumulate});
    }
    torch_private::brgemm_release(native_bf16_);
  });
}

Tensor PackedMatrix::multiplied(const Tensor& left, const Tensor& bias) const {
  Tensor out = at::empty({left.size(0), columns_}, at::kFloat);
  multiply(left, out, bias);
  return out;
}

PackedMatrix PackedWeights::pack(const Tensor& matrix, const ExecutionContext& context) {
  if (std::ranges::none_of(constants_, [&](const Tensor& constant) { return constant.is_alias_of(matrix); }))
    return {matrix, context};
  const Key key{matrix.const_data_ptr(), matrix.size(0),    matrix.size(1),
                matrix.stride(0),        context.precision, context.int8_weights};
  std::unique_lock lock(mutex_);
  if (const auto found = packed_.find(key); found != packed_.end()) return found->second;
  lock.unlock();
  const PackedMatrix made(matrix, context);
  lock.lock();
  return packed_.try_emplace(key, made).first->second;
}

}  // namespace tacodca::ops
