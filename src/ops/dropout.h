#pragma once

#include <cstdint>
#include <vector>

#include "attention/scan.h"
#include "io/random.h"

namespace tacodca::model {

/// How one pass through the model is run.
struct Pass {
  bool training = false;  ///< Dropout everywhere, and batch statistics.
  attention::Path path = attention::Path::kFused;
  std::vector<std::uint64_t> noise_keys;  ///< One for each utterance.
  bool frozen_statistics = false;         ///< Batch norm uses its running statistics in training too.
};

/// The dropout of one matrix.
struct Noise {
  std::vector<std::int64_t> row_keys;  ///< Empty when nothing is dropped.
  float rate = 0;

  void apply(std::int64_t row, const float* from, float* to, int width) const {
    if (!row_keys.empty()) return kernels::cpu_kernels().dropout(from, to, width, row_keys[row], rate);
    if (from != to) std::copy_n(from, width, to);
  }
  /// The same for a whole matrix, under autograd.
  Tensor operator()(const Tensor& values) const;
};

/// A place in the model where dropout applies. A mask depends on the place's name, the utterance's noise key
/// and the position, so an utterance gets the same noise in any batch, on either path, and after a resume.
class Dropout {
 public:
  /// With `always`, it applies outside training too.
  Dropout(const std::string& name, double rate, bool always = false);

  /// For the rows of a Ragged or a StepLayout.
  template <class Layout>
  Noise noise(const Pass& pass, const Layout& layout) const {
    if (!applies(pass)) return {};
    const auto key = [&](std::int64_t utterance, std::int64_t position) {
      return static_cast<std::int64_t>(io::derive_key(pass.noise_keys[utterance] ^ site_key_, position));
    };
    return {layout.map_rows(key), rate_};
  }

  template <class Layout>
  Tensor operator()(const Tensor& values, const Pass& pass, const Layout& layout) const {
    return noise(pass, layout)(values);
  }

  /// What the values would be multiplied by; undefined when nothing is dropped.
  template <class Layout>
  Tensor mask(const Pass& pass, const Layout& layout, std::int64_t width,
              at::Device device = at::kCPU) const {
    if (!applies(pass)) return {};
    return (*this)(at::ones({1, width}, device).expand({layout.rows(), width}), pass, layout);
  }

 private:
  bool applies(const Pass& pass) const { return rate_ > 0 && (pass.training || always_); }

  std::uint64_t site_key_;
  float rate_;
  bool always_;
};

}  // namespace tacodca::model
