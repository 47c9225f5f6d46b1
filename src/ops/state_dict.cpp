#include "ops/state_dict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/error.h"
#include "io/safetensors.h"

namespace tacodca::ops {

StateDict StateDict::read(const std::filesystem::path& path) {
  const auto file = std::make_shared<const io::SafetensorsFile>(path);
  StateDict state{.metadata = file->metadata(), .source = path};
  for (const io::StoredTensor& stored : file->tensors()) {
    if (stored.dtype != "F32") continue;
    // Views, which keep the file's bytes alive.
    state.tensors.push_back({stored.name, at::from_blob(
                                              const_cast<std::byte*>(stored.bytes.data()), stored.shape,
                                              [file](void*) {}, at::TensorOptions(at::kFloat))});
  }
  return state;
}

void StateDict::write(const std::filesystem::path& path) const {
  std::vector<Tensor> on_host;
  std::vector<io::StoredTensor> stored;
  stored.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) {
    const Tensor& host = on_host.emplace_back(tensor.detach().cpu().contiguous());
    stored.push_back({name,
                      "F32",
                      tensor.sizes().vec(),
                      {reinterpret_cast<const std::byte*>(host.const_data_ptr<float>()), host.nbytes()}});
  }
  io::write_safetensors(path, stored, metadata);
}

StateDict StateDict::snapshot() const {
  StateDict copy = *this;
  for (NamedTensor& named : copy.tensors)
    named.tensor = named.tensor.detach().to(at::kCPU, at::kFloat, /*non_blocking=*/false, /*copy=*/true);
  return copy;
}

Tensor StateDict::find(const std::string& name) const {
  const auto found = std::ranges::find(tensors, name, &NamedTensor::name);
  return found == tensors.end() ? Tensor() : found->tensor;
}

void StateDict::copy_to(const std::vector<NamedTensor>& targets) const {
  for (const auto& [name, target] : targets) {
    const Tensor stored = find(name);
    if (!stored.defined() || stored.sizes() != target.sizes()) {
      throw io::InputError(source,
                           fmt::format("it lacks the F32 tensor \"{}\" of shape [{}]; use another copy", name,
                                       fmt::join(target.sizes().vec(), ", ")));
    }
    target.detach().copy_(stored);
  }
}

void StateDict::require_finite() const {
  for (const auto& [name, tensor] : tensors) {
    if (std::isfinite(tensor.sum().item<float>())) continue;
    throw io::InputError(source, fmt::format("it is damaged: \"{}\" holds values that are not finite; use "
                                             "another copy, or an earlier checkpoint",
                                             name));
  }
}

}  // namespace tacodca::ops
