#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace tacodca::io {

/// XXH3: the same on every machine and in every version, so results can be stored. Not cryptographic.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

/// hash_bytes() of everything given to update(), joined.
class Hasher {
 public:
  explicit Hasher(std::uint64_t seed = 0);

  Hasher& update(std::string_view bytes);
  Hasher& update(std::span<const std::byte> bytes);
  /// Adds the length too, so that ("ab", "c") and ("a", "bc") differ.
  Hasher& update_field(std::string_view bytes);
  std::uint64_t digest() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

/// The value as sixteen lower-case hexadecimal digits.
std::string to_hex(std::uint64_t value);

}  // namespace tacodca::io
