#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace tacodca::fuzz {

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

/// Refusing bad input is right. Any other exception escapes, and is a finding.
template <class Target>
int run(const std::uint8_t* data, std::size_t size, const Target& target) {
  try {
    target(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const std::invalid_argument& refusal) {
    // std::stoi and its kin throw the same type, with only their name for a message.
    require(std::string_view(refusal.what()).find(' ') != std::string_view::npos,
            "a refusal explains itself");
  }
  return 0;
}

}  // namespace tacodca::fuzz
