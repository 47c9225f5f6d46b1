#pragma once

#include <filesystem>
#include <map>

#include "ops/parameters.h"

namespace tacodca::ops {

/// FP32 tensors by name, with metadata: what a safetensors file holds.
struct StateDict {
  std::vector<NamedTensor> tensors;
  std::map<std::string, std::string> metadata;
  std::filesystem::path source;  ///< The file that it was read from, which errors name.

  /// Throws io::InputError for a damaged file.
  static StateDict read(const std::filesystem::path& path);
  void write(const std::filesystem::path& path) const;

  /// A copy whose tensors are on the host, so that training can go on while it is written.
  StateDict snapshot() const;
  /// Undefined if there is no such tensor.
  Tensor find(const std::string& name) const;
  /// Fills each target from the tensor of its name. One that is missing or of another shape is an error.
  void copy_to(const std::vector<NamedTensor>& targets) const;
  /// Throws io::InputError, naming the tensor, if one holds a NaN or an infinity.
  void require_finite() const;
};

}  // namespace tacodca::ops
