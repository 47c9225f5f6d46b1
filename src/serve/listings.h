#pragma once

// What the server says of itself and its voices, in the shape that each client reads.

#include <optional>
#include <string_view>

#include "serve/json.h"
#include "serve/service.h"

namespace tacodca::serve {

/// The answer to a GET of /health, or of a list of models or voices.
std::optional<Json> find_listing(const Service& service, std::string_view path);

/// The data of Wyoming's `info` event.
Json wyoming_info(const Voices& voices);

}  // namespace tacodca::serve
