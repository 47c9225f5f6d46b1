#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "text/frontend.h"

namespace tacodca::text {

/// The symbol of `source` whose embedding `symbol` starts from in fine-tuning, when it is read by `settings`.
/// That is the same symbol, unless the source reads English by its dictionary: then it is the phone or the
/// Latin letter that is likeliest to sound like it.
std::optional<std::int32_t> source_symbol(const std::string& symbol, const TextSettings& settings,
                                          const Frontend& source);

/// The symbols that a voice read by `settings` can say because `source` does, under the names that it gives
/// them. `knows_letters` is whether a source that reads phones was taught letters too.
std::vector<std::string> symbols_to_inherit(const TextSettings& settings, const Frontend& source,
                                            bool knows_letters);

}  // namespace tacodca::text
