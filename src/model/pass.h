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

/// A place in the model where dropout applies. A mask depends on the place's name, the utterance's noise key
/// and the position, so an utterance gets the same noise in any batch, on either path, and after a resume.
class Dropout {
 public:
  /// With `always`, it applies outside training too.
  Dropout(const std::string& name, double rate, bool always = false);

  /// values: [rows, width], for a Ragged or a StepLayout.
  template <class Layout>
  Tensor operator()(const Tensor& values, const Pass& pass, const Layout& layout) const {
    if (!applies(pass)) return values;
    return drop(values, layout.map_rows([&](std::int64_t utterance, std::int64_t position) {
      return static_cast<std::int64_t>(io::derive_key(pass.noise_keys[utterance] ^ site_key_, position));
    }));
  }

  /// What the values would be multiplied by; undefined when nothing is dropped.
  template <class Layout>
  Tensor mask(const Pass& pass, const Layout& layout, std::int64_t width) const {
    return applies(pass) ? (*this)(at::ones({1, width}).expand({layout.rows(), width}), pass, layout)
                         : Tensor();
  }

 private:
  bool applies(const Pass& pass) const { return rate_ > 0 && (pass.training || always_); }
  Tensor drop(const Tensor& values, const std::vector<std::int64_t>& row_keys) const;

  std::uint64_t site_key_;
  float rate_;
  bool always_;
};

}  // namespace tacodca::model
