#include "backend/dispatch.h"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace tacodca::kernels {

// cpu_kernels.cpp, once for each instruction set.
const CpuKernels& baseline_kernels();
const CpuKernels& avx2_kernels();
const CpuKernels& avx512_kernels();

namespace {

std::vector<const CpuKernels*> supported() {
  std::vector<const CpuKernels*> all{&baseline_kernels()};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) all.push_back(&avx2_kernels());
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    all.push_back(&avx512_kernels());
  }
#endif
  return all;
}

const CpuKernels* named(std::string_view name) {
  std::string names;
  for (const CpuKernels* kernels : supported()) {
    if (kernels->name == name) return kernels;
    names += std::string(names.empty() ? "" : ", ") + kernels->name;
  }
  throw std::invalid_argument("TACODCA_ISA: this CPU has no \"" + std::string(name) + "\"; choose from " +
                              names);
}

const CpuKernels*& chosen() {
  static const CpuKernels* kernels = [] {
    const char* name = std::getenv("TACODCA_ISA");
    return name != nullptr && *name != '\0' ? named(name) : supported().back();
  }();
  return kernels;
}

}  // namespace

const CpuKernels& cpu_kernels() { return *chosen(); }

std::vector<std::string_view> instruction_sets() {
  std::vector<std::string_view> names;
  for (const CpuKernels* kernels : supported()) names.emplace_back(kernels->name);
  return names;
}

void use_instruction_set(std::string_view name) { chosen() = named(name); }

bool has_bf16_instructions([[maybe_unused]] const CpuKernels& kernels) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bf16") && &kernels == &avx512_kernels();
#else
  return false;
#endif
}

}  // namespace tacodca::kernels
