#pragma once

#include <cstdint>
#include <vector>

#include "io/random.h"
#include "ops/execution_context.h"

namespace tacodca::ops {

/// How one pass through the model is run.
struct Pass {
  ExecutionContext context;
  bool training = false;  ///< Turns on all dropout, and batch norm's use of batch statistics.

  std::vector<std::uint64_t> dropout_seeds;  ///< One for each utterance.
  bool frozen_statistics = false;            ///< Batch norm uses its running statistics in training too.
};

/// The dropout of one matrix.
struct DropoutMask {
  std::vector<std::int64_t> row_keys;  ///< Empty when nothing is dropped.
  float rate = 0;
  const kernels::CpuKernels* cpu = nullptr;

  void apply(std::int64_t row, const float* from, float* to, int width) const {
    if (!row_keys.empty()) return cpu->dropout(from, to, width, row_keys[row], rate);
    if (from != to) std::copy_n(from, width, to);
  }
  /// Applies the mask to a whole matrix, under autograd.
  Tensor operator()(const Tensor& values) const;
};

/// A place in the model where dropout applies. A mask depends on the place's name, the utterance's seed
/// and the position, so an utterance gets the same mask in any batch, on any kernels, and after a resume.
class Dropout {
 public:
  /// With `always`, it applies outside training too.
  Dropout(const std::string& name, double rate, bool always = false);

  /// Draws the mask for the rows of a Ragged or a StepLayout.
  template <class Layout>
  DropoutMask draw(const Pass& pass, const Layout& layout) const {
    if (!applies(pass)) return {};
    const auto key = [&](std::int64_t utterance, std::int64_t position) {
      return static_cast<std::int64_t>(io::derive_key(pass.dropout_seeds[utterance] ^ site_key_, position));
    };
    return {layout.map_rows(key), rate_, pass.context.cpu};
  }

  template <class Layout>
  Tensor operator()(const Tensor& values, const Pass& pass, const Layout& layout) const {
    return draw(pass, layout)(values);
  }

  /// What the values would be multiplied by; undefined when nothing is dropped.
  template <class Layout>
  Tensor mask(const Pass& pass, const Layout& layout, std::int64_t width) const {
    if (!applies(pass)) return {};
    return (*this)(at::ones({1, width}, pass.context.device).expand({layout.rows(), width}), pass, layout);
  }

 private:
  bool applies(const Pass& pass) const { return rate_ > 0 && (pass.training || always_); }

  std::uint64_t site_key_;
  float rate_;
  bool always_;
};

}  // namespace tacodca::ops
