#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace tacodca::config {

inline constexpr std::size_t kMaxRecipeBytes = std::size_t{1} << 20;
inline constexpr int kMaxNesting = 16;

/// Readies text for toml++, which recurses without limit on dotted keys and says little about the marks
/// that word processors leave. Outside strings and comments, a no-break space becomes a space, and other
/// characters beyond ASCII, or deep nesting, throw io::InputError.
std::string screen_toml(std::string_view toml, const std::filesystem::path& file);

}  // namespace tacodca::config
