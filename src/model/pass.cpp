#include "model/pass.h"

#include "attention/packed_matrix.h"
#include "io/hash.h"

namespace tacodca::model {

Dropout::Dropout(const std::string& name, double rate, bool always)
    : site_key_(io::hash_bytes(name)), rate_(static_cast<float>(rate)), always_(always) {}

Tensor Dropout::mask_of(const std::vector<std::uint64_t>& row_keys, std::int64_t width) const {
  Tensor mask = at::empty({std::ssize(row_keys), width}, at::kFloat);
  const attention::Rows rows(mask);
  attention::for_each_piece(std::ssize(row_keys), 8 * width, [&](std::int64_t row) {
    kernels::cpu_kernels().dropout_mask(rows[row], static_cast<int>(width), row_keys[row], rate_);
  });
  return mask;
}

}  // namespace tacodca::model
