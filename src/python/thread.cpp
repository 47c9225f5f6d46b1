#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <omp.h>

#include "ops/parallel_math.h"
#include "python/bindings.h"

namespace tacodca::python {

void prepare_thread(int threads) {
  at::globalContext().setFlushDenormal(true);  // Despite its name, it sets only this thread.
  at::get_num_threads();  // A thread's first call takes LibTorch's default, which would undo the next line.
  omp_set_num_threads(threads);
  ops::limit_openblas_to_one_thread();
}

}  // namespace tacodca::python
