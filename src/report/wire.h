#pragma once

// The two encodings in an event file: protocol buffers, inside TFRecord frames.

#include <cstdint>
#include <string>
#include <string_view>

namespace tacodca::report {

/// A protocol buffer. Each method appends the field of that number.
class Message {
 public:
  Message& integer(int field, std::int64_t value);
  Message& float32(int field, float value);
  Message& float64(int field, double value);
  /// A string, bytes or another message.
  Message& bytes(int field, std::string_view value);

  const std::string& encoded() const { return encoded_; }

 private:
  std::string encoded_;
};

/// CRC-32C (Castagnoli).
std::uint32_t crc32c(std::string_view bytes);

/// The length, its checksum, the payload and its checksum.
std::string frame_record(std::string_view payload);

}  // namespace tacodca::report
