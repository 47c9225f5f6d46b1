#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "serve/descriptor.h"

namespace tacodca::serve {

using Clock = std::chrono::steady_clock;

/// A client's socket. No wait on it is without an end, and each can hear that the server is stopping.
class Connection {
 public:
  /// `socket` does not block. `stopping` must outlive this.
  Connection(Descriptor socket, const Flag& stopping);

  struct Awaited {
    bool stop = false;  ///< Wakes when the server is stopping.
    const Flag* flag = nullptr;
    bool input = false;  ///< Wakes on input, and at its end.
    bool room = false;   ///< Wakes when there is room to send.
    Clock::time_point deadline = Clock::time_point::max();
  };
  /// Where several happen at once, the first of these is returned. A client that has closed only its sending
  /// side is not gone.
  enum class Woken { kGone, kStop, kFlag, kInput, kRoom, kDeadline };
  Woken wait(const Awaited& awaited);
  /// The same, with the deadline that a client has who last did something at `since`. Never kStop.
  Woken wait_patiently(Awaited awaited, Clock::time_point since);

  /// After kInput. Empty at the end of the input.
  std::string receive();
  /// Waits for room. False from when the client is gone, or has stopped reading.
  bool send(std::string_view bytes);
  bool is_open() const { return open_; }

  /// Ends the output, and briefly reads on: closing over unread input would reset the connection, and the
  /// client might lose the answer.
  void linger();

 private:
  Descriptor socket_;
  const Flag& stopping_;
  bool open_ = true;
};

}  // namespace tacodca::serve
