#pragma once

// Carries a C++ value from an autograd function's forward pass to its backward pass.

#include "ops/torch.h"

namespace tacodca::ops {

template <class Value>
struct Saved : torch::CustomClassHolder {
  explicit Saved(Value kept) : value(std::move(kept)) {}
  Value value;
};

template <class Value>
void save(torch::autograd::AutogradContext* node, const std::string& key, Value value) {
  node->saved_data[key] = c10::IValue::make_capsule(c10::make_intrusive<Saved<Value>>(std::move(value)));
}

template <class Value>
Value saved(torch::autograd::AutogradContext* node, const std::string& key) {
  return static_cast<const Saved<Value>*>(node->saved_data[key].toCapsule().get())->value;
}

}  // namespace tacodca::ops
