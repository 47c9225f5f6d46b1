#pragma once

#include <nanobind/ndarray.h>

#include <memory>
#include <vector>

#include "python/bindings.h"
#include "tacodca/audio.h"

namespace tacodca::python {

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using Floats = nb::ndarray<nb::numpy, float>;

/// An array that owns `values`. It takes the GIL.
inline Floats as_array(std::vector<float> values, std::initializer_list<std::size_t> shape) {
  const nb::gil_scoped_acquire gil;
  auto held = std::make_unique<std::vector<float>>(std::move(values));
  const nb::capsule owner(held.get(),
                          [](void* vector) noexcept { delete static_cast<std::vector<float>*>(vector); });
  return {held.release()->data(), shape, owner};
}

inline Floats as_array(std::vector<float> samples) {
  const std::size_t count = samples.size();
  return as_array(std::move(samples), {count});
}

/// The array is [frames, bands].
inline Floats as_array(audio::Spectrogram mel) {
  return as_array(std::move(mel.values),
                  {static_cast<std::size_t>(mel.frames), static_cast<std::size_t>(mel.bands)});
}

}  // namespace tacodca::python
