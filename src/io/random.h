#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tacodca::io {

/// A well-mixed key made from a key and a counter (SplitMix64's finaliser). Every random choice derives from
/// the seed this way, so nothing has a generator's state to save, and results are the same everywhere.
constexpr std::uint64_t derive_key(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t bits = key * 0xD1342543DE82EF95ULL + (counter + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

/// Unlike std::shuffle, the order does not depend on the standard library.
template <class Item>
void shuffle(std::vector<Item>& items, std::uint64_t key) {
  for (std::size_t count = items.size(); count > 1; --count) {
    std::swap(items[count - 1], items[derive_key(key, count) % count]);
  }
}

}  // namespace tacodca::io
