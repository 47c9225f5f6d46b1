#include "model/runtime.h"

#include <torch/version.h>

#include "attention/kernels/dispatch.h"
#include "attention/torch.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tacodca::model {

void configure_runtime(int threads) {
#ifdef __GLIBC__
  // By default each large tensor is mapped afresh and every page of it faults, at every step.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
  setenv("THP_MEM_ALLOC_ENABLE", "1", /*overwrite=*/0);  // Huge pages for large tensors.
  at::set_num_threads(threads);
  kernels::cpu_kernels();  // A wrong TACODCA_ISA is refused here.
}

std::string describe_runtime() {
  return std::string("LibTorch " TORCH_VERSION ", CPU only, ") + kernels::cpu_kernels().name + " kernels";
}

}  // namespace tacodca::model
