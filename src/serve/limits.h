#pragma once

// What the server refuses past. docs/serving.md states each.

#include <chrono>
#include <cstddef>

namespace tacodca::serve {

struct Limits {
  int characters = 20'000;  ///< Of one request's text.
  int requests = 64;        ///< Being spoken, or waiting their turn.
  int connections = 256;

  /// Of an HTTP body or a Wyoming event. JSON may spend 12 bytes on a character.
  std::size_t body_bytes() const { return std::size_t{12} * characters + (16 << 10); }
};

inline constexpr std::size_t kMaxHeaderBytes = 32 << 10;
inline constexpr int kMaxJsonDepth = 16;
inline constexpr int kMaxJsonValues = 4096;

/// For the whole of an HTTP request to arrive.
inline constexpr std::chrono::seconds kRequestPatience{10};
/// For a client that has stopped reading, or a Wyoming client that has stopped writing.
inline constexpr std::chrono::seconds kIdlePatience{120};
/// The same once the server is stopping. Container runtimes commonly kill after 30 s.
inline constexpr std::chrono::seconds kStoppingPatience{20};

}  // namespace tacodca::serve
