#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "text/frontend.h"

namespace tacodca::text {

/// The symbol of `source` whose embedding `symbol` starts from in fine-tuning, when it is read as `input`.
/// That is the same symbol, unless the source reads flite's phones: then it is the English phone or the
/// Latin letter that is likeliest to sound like it.
std::optional<std::int32_t> source_symbol(const std::string& symbol, const std::string& input,
                                          const Frontend& source);

}  // namespace tacodca::text
