#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "serve/descriptor.h"

namespace tacodca::serve {

using Clock = std::chrono::steady_clock;

/// A client's socket. It counts as gone kShutdownTimeout after the server has begun to stop.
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
  /// If several happen at once, the first in this list is returned. A client that has closed only its sending
  /// side is not gone.
  enum class Woken { kGone, kStop, kFlag, kInput, kRoom, kDeadline };
  Woken wait(const Awaited& awaited);

  /// Reads what has come, after wait() returned kInput. The result is empty at the end of the input.
  std::string receive();
  /// Sends all the bytes, waiting for room. Returns false once the client is gone or has stopped reading.
  bool send(std::string_view bytes);
  bool is_open() const { return open_; }

  /// Ends the output, and briefly reads on: closing over unread input would reset the connection, and the
  /// client might lose the answer.
  void linger();

 private:
  Descriptor socket_;
  const Flag& stopping_;
  bool open_ = true;
  std::optional<Clock::time_point> closing_;  // Set once the server is seen to be stopping.
};

}  // namespace tacodca::serve
