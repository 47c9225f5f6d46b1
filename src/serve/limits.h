#pragma once

// The server's limits. docs/serving.md states each.

#include <chrono>
#include <cstddef>

namespace tacodca::serve {

struct Limits {
  int characters = 20'000;  ///< The longest text of one request.
  int requests = 64;        ///< How many texts may be being spoken, or waiting their turn.
  int connections = 256;

  /// The largest HTTP body or Wyoming event. JSON may spend 12 bytes on a character.
  std::size_t body_bytes() const { return std::size_t{12} * characters + (16 << 10); }
};

inline constexpr std::size_t kMaxHeaderBytes = 32 << 10;
inline constexpr int kMaxJsonDepth = 16;
inline constexpr int kMaxJsonValues = 4096;

/// How long the whole of an HTTP request may take to arrive.
inline constexpr std::chrono::seconds kRequestTimeout{10};
/// How long a client may stop reading, or a Wyoming client stop sending text.
inline constexpr std::chrono::seconds kIdleTimeout{120};
/// How long connections may go on once the server is stopping. Container runtimes commonly kill after 30 s.
inline constexpr std::chrono::seconds kShutdownTimeout{20};

}  // namespace tacodca::serve
