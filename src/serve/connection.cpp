#include "serve/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "serve/limits.h"

namespace tacodca::serve {

Connection::Connection(Descriptor socket, const Flag& stopping)
    : socket_(std::move(socket)), stopping_(stopping) {
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  // Left to grow, the buffer would take minutes of sound that the client may never stay to hear.
  const int buffer_bytes = 64 << 10;
  setsockopt(socket_.get(), SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
}

Connection::Woken Connection::wait(const Awaited& awaited) {
  const auto events = static_cast<short>((awaited.input ? POLLIN : 0) | (awaited.room ? POLLOUT : 0));
  std::array polled{pollfd{socket_.get(), events, 0}, pollfd{-1, POLLIN, 0},
                    pollfd{awaited.flag != nullptr ? awaited.flag->descriptor() : -1, POLLIN, 0}};
  auto& [socket, stop, flag] = polled;
  for (Clock::time_point now; open_ && (now = Clock::now()) < closing_.value_or(Clock::time_point::max());) {
    if (now >= awaited.deadline) return Woken::kDeadline;
    const Clock::time_point until =
        std::min(awaited.deadline, closing_.value_or(now + std::chrono::hours(1)));
    stop.fd = awaited.stop || !closing_ ? stopping_.descriptor() : -1;
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(until - now);
    if (poll(polled.data(), polled.size(), static_cast<int>(timeout.count())) <= 0) continue;
    if ((socket.revents & (POLLERR | POLLHUP)) != 0) break;
    if (stop.revents != 0 && !closing_) closing_ = Clock::now() + kShutdownTimeout;
    if (stop.revents != 0 && awaited.stop) return Woken::kStop;
    if (flag.revents != 0) return Woken::kFlag;
    if (socket.revents != 0) return (socket.revents & POLLIN) != 0 ? Woken::kInput : Woken::kRoom;
  }
  open_ = false;
  return Woken::kGone;
}

std::string Connection::receive() {
  std::string bytes(16 << 10, '\0');
  const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), 0);
  if (count < 0) open_ = false;
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

bool Connection::send(std::string_view bytes) {
  while (open_ && !bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else {
      open_ =
          errno == EAGAIN && wait({.room = true, .deadline = Clock::now() + kIdleTimeout}) == Woken::kRoom;
    }
  }
  return open_;
}

void Connection::linger() {
  shutdown(socket_.get(), SHUT_WR);
  const Awaited rest{.input = true, .deadline = Clock::now() + std::chrono::seconds(2)};
  while (wait(rest) == Woken::kInput && !receive().empty()) continue;
}

}  // namespace tacodca::serve
