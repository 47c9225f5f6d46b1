#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/frontend.h"

namespace tacodca::text {

/// Rewrites `text` so that the voice reads it as the `kind` of SSML's interpret-as. It stays as it is where
/// the normaliser needs no help. Nothing if the kind is unknown or the text is not of it.
std::optional<std::string> say_as(const Frontend& frontend, std::string_view text, std::string_view kind,
                                  std::string_view format);

}  // namespace tacodca::text
