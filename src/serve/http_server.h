#pragma once

// cpp-httplib on our own connections. Its listener cannot refuse a connection, bound the time of a whole
// request or let a stream finish as it stops, so it is given one accepted socket at a time.

#include <httplib.h>

#include "serve/connection.h"
#include "serve/limits.h"

namespace tacodca::serve {

/// It has the virtual functions of every version since 0.11, so none can be marked as an override.
// NOLINTBEGIN(modernize-use-override)
class HttpStream : public httplib::Stream {
 public:
  HttpStream(Connection& connection, const Limits& limits) : connection_(connection), limits_(limits) {}

  /// The headers are over. A chunked body may take as much again for its framing.
  void allow_body() { allowance_ = 2 * limits_.body_bytes(); }

  ssize_t read(char* to, std::size_t size) {
    if (allowance_ == 0) return -1;
    if (unread_.empty()) {
      if (connection_.wait({.stop = !begun_, .input = true, .deadline = deadline_}) !=
          Connection::Woken::kInput)
        return -1;
      begun_ = true;
      received_ = connection_.receive();
      unread_ = received_;
    }
    const std::size_t count = unread_.copy(to, std::min(size, allowance_));
    unread_.remove_prefix(count);
    allowance_ -= count;
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* from, std::size_t size) {
    const std::string_view bytes(from, size);
    if (bytes.starts_with("HTTP/1.1 4")) allowance_ = 0;  // The library would wait for a refused body.
    return connection_.send(bytes) ? static_cast<ssize_t>(size) : -1;
  }

  bool is_readable() const { return connection_.is_open(); }
  bool is_writable() const { return connection_.is_open(); }
  bool wait_readable() const { return connection_.is_open(); }
  bool wait_writable() const { return connection_.is_open(); }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  socket_t socket() const { return INVALID_SOCKET; }
  time_t duration() const { return 0; }

 private:
  Connection& connection_;
  const Limits& limits_;
  const Clock::time_point deadline_ = Clock::now() + kRequestPatience;
  std::size_t allowance_ = kMaxHeaderBytes;
  bool begun_ = false;
  std::string received_;
  std::string_view unread_;
};
// NOLINTEND(modernize-use-override)

class HttpServer : public httplib::Server {
 public:
  HttpServer() { svr_sock_ = 0; }  // Without one it believes that it is shutting down, and streams nothing.

  /// Reads one request and answers it. No second is read, so a refused body can never pass for one.
  void answer(Connection& connection, const Limits& limits) {
    HttpStream stream(connection, limits);
    process(*this, stream, [&](httplib::Request& request) {
      stream.allow_body();
      // Speech is made afresh and sent as it comes, so it has no ranges and must not wait in a compressor.
      request.ranges.clear();
      request.headers.erase("Accept-Encoding");
    });
  }

 private:
  /// A template, since the arguments changed in version 0.18.
  template <class Self>
  static void process(Self& self, HttpStream& stream, const std::function<void(httplib::Request&)>& set_up) {
    bool closed = false;
    if constexpr (requires { self.process_request(stream, true, closed, set_up); }) {
      self.process_request(stream, /*close_connection=*/true, closed, set_up);
    } else {
      self.process_request(stream, "", 0, "", 0, /*close_connection=*/true, closed, set_up);
    }
  }
};

}  // namespace tacodca::serve
