#pragma once

// The extension module, tacodca._native. The package calls it on threads of its own, and gives it its types.

#include <nanobind/nanobind.h>

namespace tacodca::python {

namespace nb = nanobind;

void bind_research(nb::module_& module);
void bind_speech(nb::module_& module);
void bind_training(nb::module_& module);

/// Sets up the calling thread alone for LibTorch work. ops::configure_runtime() would change the process.
void prepare_thread(int threads);

}  // namespace tacodca::python
