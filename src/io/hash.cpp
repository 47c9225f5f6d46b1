#include "io/hash.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <new>

namespace tacodca::io {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Hasher::Hasher(std::uint64_t seed)
    : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset_withSeed(state_.get(), seed);
}

Hasher& Hasher::update(std::string_view bytes) { return update(std::as_bytes(std::span(bytes))); }

Hasher& Hasher::update(std::span<const std::byte> bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

Hasher& Hasher::update_field(std::string_view bytes) {
  return update(fmt::format("{}:", bytes.size())).update(bytes);
}

std::uint64_t Hasher::digest() const { return XXH3_64bits_digest(state_.get()); }

std::string to_hex(std::uint64_t value) { return fmt::format("{:016x}", value); }

}  // namespace tacodca::io
