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

/// Copies a block, and zeros up to `padded_rows` by `padded_columns`.
void copy_padded(const kernels::CpuKernels& cpu, const kernels::Block& block, int padded_rows,
                 int padded_columns) {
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

/// The unit of the integers that span dimension 1.
Tensor units_of(const Tensor& values, Integers integers) {
  if (integers == Integers::kInt16)
    return values.square().sum(1, /*keepdim=*/true).sqrt_().add_(1e-18) / kernels::kInt16Norm;
  return at::maximum(values.amax(1, /*keepdim=*/true), -values.amin(1, /*keepdim=*/true)).clamp_min_(1e-20) /
         127;
}

}  // namespace

Tensor rounded_to(Integers integers, const Tensor& rows) {
  if (integers == Integers::kNone) return rows;
  const Tensor units = units_of(rows, integers);
  return (rows / units).round_().mul_(units);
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
  if (precision_.integers != Integers::kNone) quantize();
}

void PackedMatrix::pack(const Tensor& matrix) {
  constexpr int kTile = kDepthUnit * kPanelColumns;
  const std::int64_t panels = panels_.size(0);
  const std::int64_t tiles = panels_.size(1) / kDepthUnit;
  const bool along_rows = matrix.stride(1) == 1;  // Tiles are taken in the order that memory has them.
  const Strided from{matrix.const_data_ptr<float>(), matrix.stride(0), matrix.stride(1)};
  void* packed = panels_.data_ptr();
  const bool narrows = precision_.bf16_weights();
  parallel_for_each(panels * tiles, 4 * kTile, [&](std::int64_t index) {
    const std::int64_t panel = along_rows ? index % panels : index / tiles;
    const std::int64_t tile = along_rows ? index / panels : index % tiles;
    const std::int64_t offset = (panel * tiles + tile) * kTile;
    alignas(64) std::array<float, kTile> wide;
    copy_padded(
        *cpu_,
        {.from = from.data + tile * kDepthUnit * from.stride + panel * kPanelColumns * from.step,
         .from_stride = from.stride,
         .from_step = from.step,
         .to = narrows ? wide.data() : static_cast<float*>(packed) + offset,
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
  const bool in_bytes = precision_.integers == Integers::kInt8;
  scales_ = units_of(panels_, precision_.integers);
  const Tensor rows =
      panels_.div_(scales_).round_().to(in_bytes ? at::kChar : at::kShort).unflatten(1, {-1, 2});
  Tensor paired = at::empty(panels_.sizes(), rows.options());
  for (const int odd : {0, 1})
    paired.view({rows.size(0), -1, kPanelColumns, 2}).select(3, odd).copy_(rows.select(2, odd));
  panels_ = std::move(paired);
}

const void* PackedMatrix::stage_integers(Strided left, int rows, float* units) const {
  const std::int64_t words = panels_.size(1) / 2;
  float* staged = scratch(rows * words);
  for (int row = 0; row < rows; ++row) {
    units[row] =
        cpu_->quantize_row(left.data + row * left.stride,
                           reinterpret_cast<std::int16_t*>(staged + row * words), static_cast<int>(depth_));
  }
  return staged;
}

const void* PackedMatrix::stage(Strided left, int rows) const {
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
      copy_padded(*cpu_,
                  {.from = left.data + row * left.stride + first * left.step,
                   .from_stride = left.stride,
                   .from_step = left.step,
                   .to = native_bf16_ ? wide : staged + offset,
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
  if (precision_.integers != Integers::kNone) {
    const kernels::Matmul whole{.out = sums,
                                .left = static_cast<const float*>(staged),
                                .left_stride = padded_depth / 2,
                                .rows = rows,
                                .columns = static_cast<int>(columns),
                                .depth = static_cast<int>(depth_)};
    const std::int64_t right = panel * padded_depth * kPanelColumns;
    return precision_.integers == Integers::kInt8
               ? cpu_->multiply_int8(whole, static_cast<const std::int8_t*>(packed) + right)
               : cpu_->multiply_int16(whole, static_cast<const std::int16_t*>(packed) + right);
  }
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
    if (native_bf16_) {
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
  const Tensor dense =
      precision_.integers == Integers::kNone || left.stride(1) == 1 ? left : left.contiguous();
  multiply(rows, {dense.const_data_ptr<float>(), dense.stride(0), dense.stride(1)}, Rows(out), Rows(bias)[0],
           accumulate);
}

void PackedMatrix::multiply(std::int64_t rows, Strided left, Rows out, const float* bias,
                            bool accumulate) const {
  if (rows == 0) return;
  const Rows scales(scales_);
  const bool in_integers = precision_.integers != Integers::kNone;
  const std::int64_t panels = panels_.size(0);
  // Blocks of even size share evenly between threads.
  const std::int64_t block_rows = round_up(ceil_div(rows, ceil_div(rows, kRowBlock)), kRowUnit);
  // Few rows are bound by reading the panel, which costs about as much as eight rows of arithmetic.
  const std::int64_t cost = std::clamp<std::int64_t>(rows, 8, block_rows) * depth_ * kPanelColumns / 4;
  parallel_workers(ceil_div(rows, block_rows) * panels, cost, [&](auto next) {
    alignas(64) std::array<float, kRowBlock * kPanelColumns> sums;
    std::array<float, kRowBlock> units;
    const void* staged = nullptr;
    std::int64_t staged_row = -1;
    while (const auto index = next()) {
      const std::int64_t first_row = *index / panels * block_rows;
      const auto count = static_cast<int>(std::min(block_rows, rows - first_row));
      const std::int64_t panel = *index % panels;
      const std::int64_t first_column = panel * kPanelColumns;
      if (std::exchange(staged_row, first_row) != first_row) {
        const Strided block{left.data + first_row * left.stride, left.stride, left.step};
        staged = in_integers ? stage_integers(block, count, units.data()) : stage(block, count);
      }
      multiply_panel(staged, count, panel, sums.data());
      cpu_->finish_block(
          {sums.data(), kPanelColumns, 1, out[first_row] + first_column, out.stride(), count,
           static_cast<int>(std::min<std::int64_t>(kPanelColumns, columns_ - first_column)),
           precision_.rounding},
          {units.data(), scales[panel], bias == nullptr ? nullptr : bias + first_column, accumulate});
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
                matrix.stride(0),        context.precision, context.integers};
  std::unique_lock lock(mutex_);
  if (const auto found = packed_.find(key); found != packed_.end()) return found->second;
  lock.unlock();
  const PackedMatrix made(matrix, context);
  lock.lock();
  return packed_.try_emplace(key, made).first->second;
}

}  // namespace tacodca::ops
