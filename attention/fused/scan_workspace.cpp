#include "attention/fused/scan_workspace.h"

#include <list>

#include "ops/device.h"

namespace tacodca::attention {
namespace {

struct WorkspaceKey {
  at::Device device;
  kernels::Rounding rounding;
  int width;
  int memory_width;
  int key_width;

  bool operator==(const WorkspaceKey&) const = default;
};

class Workspace {
 public:
  Workspace(const WorkspaceKey& key, int rows)
      : key_(key),
        weight_(matrix(4 * key.width, key.memory_width + key.width, key.rounding)),
        operand_(matrix(rows, key.memory_width + key.width, key.rounding)),
        gates_(matrix(rows, 4 * key.width, key.rounding)),
        query_weight_(matrix(key.key_width, key.width)),
        queries_(matrix(rows, key.width)),
        keys_(matrix(rows, key.key_width)),
        plan_(matrix(1, sizeof(kernels::ScanPlan) / sizeof(float))),
        loop_(ops::accelerator(key.device),
              {key.rounding, key.width, key.memory_width, key.key_width, weight_.data_ptr(),
               operand_.data_ptr(), gates_.data_ptr(), query_weight_.data_ptr<float>(),
               queries_.data_ptr<float>(), keys_.data_ptr<float>()},
              static_cast<kernels::ScanPlan*>(plan_.data_ptr())) {}

  const WorkspaceKey& key() const { return key_; }
  std::int64_t rows() const { return operand_.size(0); }

  /// Layers of one size take turns here, so the weights are copied in each time.
  void run(const ScanInputs& inputs, const kernels::ScanPlan& plan, kernels::Direction direction) {
    const at::NoGradGuard no_grad;
    weight_.copy_(inputs.weight);
    if (inputs.attention) query_weight_.copy_(inputs.attention->query);
    operand_.zero_();
    loop_.run(plan, inputs.layout.first_rows(), direction, inputs.context.cuda_graphs,
              ops::current_stream(key_.device));
  }

 private:
  Tensor matrix(std::int64_t rows, std::int64_t columns,
                kernels::Rounding rounding = kernels::Rounding::kNone) const {
    return at::zeros({rows, columns}, at::device(key_.device).dtype(ops::MatmulPrecision{rounding}.type()));
  }

  WorkspaceKey key_;
  Tensor weight_, operand_, gates_, query_weight_, queries_, keys_, plan_;
  kernels::ScanLoop loop_;
};

}  // namespace

std::mutex& accelerator_mutex() {
  static std::mutex mutex;
  return mutex;
}

void run_in_workspace(const ScanInputs& inputs, const kernels::ScanPlan& plan, kernels::Direction direction) {
  static auto* recent = new std::list<Workspace>;  // The latest first. CUDA is gone before destructors run.
  const auto width = static_cast<int>(inputs.weight.size(0) / 4);
  const WorkspaceKey key{inputs.weight.device(), inputs.context.matmul_precision().rounding, width,
                         static_cast<int>(inputs.weight.size(1)) - width,
                         inputs.attention ? static_cast<int>(inputs.attention->query.size(0)) : 0};
  const int rows = kernels::ScanLoop::bucket(inputs.layout.sequences());

  const std::lock_guard lock(accelerator_mutex());
  const c10::DeviceGuard guard(key.device);
  recent->remove_if([&](const Workspace& old) { return old.key() == key && old.rows() < rows; });
  if (const auto found = std::ranges::find(*recent, key, &Workspace::key); found != recent->end()) {
    recent->splice(recent->begin(), *recent, found);
  } else {
    if (recent->size() == kMaxWorkspaces) recent->pop_back();
    recent->emplace_front(key, rows);
  }
  recent->front().run(inputs, plan, direction);
}

}  // namespace tacodca::attention
