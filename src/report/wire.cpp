#include "report/wire.h"

#include <array>
#include <bit>

namespace tacodca::report {
namespace {

enum WireType { kVarint = 0, kFixed64 = 1, kLengthPrefixed = 2, kFixed32 = 5 };

void append_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>((value & 0x7F) | 0x80);
  out += static_cast<char>(value);
}

void append_key(std::string& out, int field, WireType type) { append_varint(out, field * 8 + type); }

template <class Unsigned>
void append_little_endian(std::string& out, Unsigned value) {
  for (std::size_t byte = 0; byte < sizeof value; ++byte) out += static_cast<char>(value >> (8 * byte));
}

constexpr std::array<std::uint32_t, 256> kCrcOfByte = [] {
  constexpr std::uint32_t kReversedPolynomial = 0x82F63B78;
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * kReversedPolynomial);
    table[byte] = crc;
  }
  return table;
}();

std::uint32_t masked_crc(std::string_view bytes) { return std::rotr(crc32c(bytes), 15) + 0xA282EAD8; }

}  // namespace

Message& Message::integer(int field, std::int64_t value) {
  append_key(encoded_, field, kVarint);
  append_varint(encoded_, value);
  return *this;
}

Message& Message::float32(int field, float value) {
  append_key(encoded_, field, kFixed32);
  append_little_endian(encoded_, std::bit_cast<std::uint32_t>(value));
  return *this;
}

Message& Message::float64(int field, double value) {
  append_key(encoded_, field, kFixed64);
  append_little_endian(encoded_, std::bit_cast<std::uint64_t>(value));
  return *this;
}

Message& Message::bytes(int field, std::string_view value) {
  append_key(encoded_, field, kLengthPrefixed);
  append_varint(encoded_, value.size());
  encoded_ += value;
  return *this;
}

std::uint32_t crc32c(std::string_view bytes) {
  std::uint32_t crc = ~0U;
  for (const char byte : bytes)
    crc = (crc >> 8) ^ kCrcOfByte[(crc ^ static_cast<unsigned char>(byte)) & 0xFF];
  return ~crc;
}

std::string frame_record(std::string_view payload) {
  std::string record;
  append_little_endian<std::uint64_t>(record, payload.size());
  append_little_endian(record, masked_crc(record));
  record += payload;
  append_little_endian(record, masked_crc(payload));
  return record;
}

}  // namespace tacodca::report
