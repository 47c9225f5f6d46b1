#pragma once

#include <span>
#include <string_view>

#include "config/recipe.h"
#include "config/value.h"

namespace tacodca::config {

/// Builds a recipe from the defaults, then `model.size` and `audio.preset`, and then every assignment in
/// order. Last it runs the checks that involve several keys. Throws io::InputError.
Recipe assemble(std::span<const Assignment> assignments);

/// The same without those last checks, for a recipe that is not complete yet.
Recipe assemble_unchecked(std::span<const Assignment> assignments);

/// The last assignment to any of `keys`, or null.
const Assignment* last_assignment(std::span<const Assignment> assignments,
                                  std::initializer_list<std::string_view> keys);

}  // namespace tacodca::config
