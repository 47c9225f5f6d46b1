#pragma once

// Runs the body of the mechanism that an AttentionModel names.

#include "backend/kernels/dca_step.h"
#include "backend/kernels/gmm_step.h"
#include "backend/kernels/location_step.h"

namespace tacodca::kernels {

constexpr std::int64_t scratch_floats(const AttentionModel& model, int tokens) {
  if (model.kind == AttentionKind::kGmm) return GmmScratch(model.gmm, tokens).size;
  if (model.kind == AttentionKind::kLocation) return LocationScratch(model, tokens).size;
  return DcaScratch(model.dca, tokens).size;
}

template <class Executor>
TACODCA_BODY void attention_forward(const Executor& executor, const AttentionModel& model,
                                    const AttentionRow& row, float* scratch) {
  if (model.kind == AttentionKind::kGmm) return GmmKernel<Executor>(executor, model, row, scratch).forward();
  if (model.kind == AttentionKind::kLocation)
    return LocationKernel<Executor>(executor, model, row, scratch).forward();
  DcaKernel<Executor>(executor, model, row, scratch).forward();
}

template <class Executor>
TACODCA_BODY void attention_backward(const Executor& executor, const AttentionModel& model,
                                     const AttentionRow& row, const AttentionGradients& grad,
                                     float* scratch) {
  if (model.kind == AttentionKind::kGmm)
    return GmmKernel<Executor>(executor, model, row, scratch).backward(grad);
  if (model.kind == AttentionKind::kLocation)
    return LocationKernel<Executor>(executor, model, row, scratch).backward(grad);
  DcaKernel<Executor>(executor, model, row, scratch).backward(grad);
}

}  // namespace tacodca::kernels
