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
};

/// A place in the model where dropout applies. A mask depends on the place's name, the utterance's noise key
/// and the position, so an utterance gets the same noise in any batch, on either path, and after a resume.
class Dropout {
 public:
  /// With `always`, it applies outside training too.
  Dropout(const std::string& name, double rate, bool always = false);

  /// [rows, width] for a Ragged or a StepLayout; undefined when nothing is dropped.
  template <class Layout>
  Tensor mask(const Pass& pass, const Layout& layout, std::int64_t width) const {
    if (rate_ == 0 || !(pass.training || always_)) return {};
    return mask_of(layout.map_rows([&](std::int64_t utterance, std::int64_t position) {
      return io::derive_key(pass.noise_keys[utterance] ^ site_key_, position);
    }), width);
  }

  template <class Layout>
  Tensor operator()(const Tensor& values, const Pass& pass, const Layout& layout) const {
    const Tensor kept = mask(pass, layout, values.size(1));
    return kept.defined() ? values * kept : values;
  }

 private:
  Tensor mask_of(const std::vector<std::uint64_t>& row_keys, std::int64_t width) const;

  std::uint64_t site_key_;
  float rate_;
  bool always_;
};

}  // namespace tacodca::model
