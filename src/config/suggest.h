#pragma once

#include <span>
#include <string>
#include <string_view>

#include "config/keys.h"

namespace tacodca::config {

/// Says that `name` is not a key, and which key was probably meant.
std::string unknown_key_message(std::string_view name, std::span<const Key> keys);

}  // namespace tacodca::config
