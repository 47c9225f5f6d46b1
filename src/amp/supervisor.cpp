#include "tacodca/amp.h"

#include <ATen/ATen.h>

#include "amp/device_supervisor.h"

namespace tacodca::amp {

std::string_view describe(Fault fault) {
  switch (fault) {
    case Fault::kNone:
      return "no fault";
    case Fault::kOverflow:
      return "the gradient overflowed FP16";
    case Fault::kNonFiniteGradient:
      return "the gradient is not finite";
    case Fault::kNonFiniteLoss:
      return "the loss is not finite";
    case Fault::kBlowUp:
      return "the loss is over ten times its best";
  }
  return {};
}

at::Tensor Supervisor::scaled(const at::Tensor& loss) const { return loss * loss_scale(); }

Inspection Supervisor::inspect(double loss, const std::vector<at::Tensor>& weights) {
  const at::Device device = weights.empty() ? at::kCPU : weights.front().device();
  DeviceSupervisor on_device(*this, weights.size(), device);
  const at::Tensor record =
      on_device.inspect(at::full({}, loss, at::device(device).dtype(at::kDouble)), weights);
  return DeviceSupervisor::read(record.cpu(), *this);
}

}  // namespace tacodca::amp
