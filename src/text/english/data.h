#pragma once

// The dictionary and the models, which are compiled into the program, and a reader of their bytes.

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tacodca::text::english {

std::string_view dictionary_bytes();
std::string_view letter_to_sound_bytes();
std::string_view tagger_bytes();
std::string_view homograph_bytes();

static_assert(std::endian::native == std::endian::little);

/// An array in those bytes, where it may be unaligned.
template <class Value>
struct PackedArray {
  std::string_view bytes;

  std::size_t size() const { return bytes.size() / sizeof(Value); }
  Value operator[](std::size_t index) const {
    Value value;
    std::memcpy(&value, bytes.data() + index * sizeof(Value), sizeof(Value));
    return value;
  }
};

struct ByteReader {
  std::string_view rest;

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  template <class Value>
  PackedArray<Value> take_array(std::size_t count) {
    return {take(count * sizeof(Value))};
  }
  template <class Value = std::uint32_t>
  std::size_t take_count() {
    return take_array<Value>(1)[0];
  }
};

}  // namespace tacodca::text::english
