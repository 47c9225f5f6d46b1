// cpp-httplib on our own connections. Its listener cannot refuse a connection, bound the time of a whole
// request or let a stream finish as it stops, so it is given one accepted socket at a time.

#include "serve/http_server.h"

#include <fmt/format.h>
#include <httplib.h>

#include "io/console.h"
#include "serve/json.h"
#include "serve/limits.h"
#include "text/unicode.h"

namespace tacodca::serve {
namespace {

/// It has the virtual functions of every version since 0.11, so none can be marked as an override.
// NOLINTBEGIN(modernize-use-override)
class HttpStream : public httplib::Stream {
 public:
  explicit HttpStream(Connection& connection) : connection_(connection) {}

  /// Ends the request's head, and returns its headers as they were sent. The library's own copy has been
  /// percent-decoded, which would turn one API key or host name into another.
  httplib::Headers end_head() {
    in_head_ = false;
    allowance_ = 0;
    httplib::Headers headers;
    for (const std::string_view line : text::split(std::string_view(head_).substr(head_.find('\n')), '\n')) {
      const std::size_t colon = line.find(':');
      if (colon != std::string_view::npos && line.ends_with('\r'))
        headers.emplace(line.substr(0, colon), text::trim(line.substr(colon + 1)));
    }
    return headers;
  }

  /// A chunked body may take as much again for its framing.
  void allow_body(std::size_t bytes) { allowance_ = 2 * bytes; }
  Connection& connection() { return connection_; }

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
    if (in_head_) head_.append(to, count);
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
  const Clock::time_point deadline_ = Clock::now() + kRequestTimeout;
  std::size_t allowance_ = kMaxHeaderBytes;
  bool begun_ = false;
  bool in_head_ = true;
  std::string head_;
  std::string received_;
  std::string_view unread_;
};
// NOLINTEND(modernize-use-override)

std::string error_body(const HttpError& error) {
  const char* type = error.status >= 500   ? "server_error"
                     : error.status == 429 ? "rate_limit_error"
                                           : "invalid_request_error";
  return to_line({{"error",
                   {{"message", error.what()},
                    {"type", type},
                    {"param", error.param.empty() ? Json() : Json(error.param)},
                    {"code", error.code}}}});
}

void answer_with(httplib::Response& response, const HttpError& error) {
  response.status = error.status;
  if (error.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  if (error.status == 429) response.set_header("Retry-After", "1");
  response.set_content(error_body(error), kJsonType);
}

std::string whole_http_error(const HttpError& error) {
  const std::string body = error_body(error);
  return fmt::format(
      "HTTP/1.1 {} Service Unavailable\r\nConnection: close\r\nRetry-After: 1\r\nContent-Type: {}\r\n"
      "Content-Length: {}\r\n\r\n{}",
      error.status, kJsonType, body.size(), body);
}

HttpError unreadable(int status) {
  return {status, "invalid_http",
          fmt::format(
              "the request cannot be read; send valid HTTP/1.1, with under {} KiB of headers, within {} s",
              kMaxHeaderBytes >> 10, kRequestTimeout.count())};
}

/// One request and its answer.
class Exchange {
 public:
  explicit Exchange(Connection& connection) : stream_(connection) {}

  HttpStream& stream() { return stream_; }

  /// Lets the request in or throws HttpError. True if it has a body to read.
  bool admit(const httplib::Request& head, httplib::Response& response, const Access& access,
             const Router& router) {
    access.check_site(head.get_header_value("Host"), head.get_header_value("Origin"));
    request_ = {head.path, head.get_header_value("Authorization"), {head.params.begin(), head.params.end()}};
    route_ = router(request_);
    const bool has_body = !route_.body_type.empty();
    const std::string method = has_body ? "POST" : "GET";
    if ((head.method == "HEAD" ? "GET" : head.method) != method) {
      response.set_header("Allow", method);
      throw HttpError(405, "method_not_allowed", fmt::format("use {} for {}", method, in_quotes(head.path)));
    }
    if (has_body) check_body_headers(head);
    return has_body;
  }

  void read_body(const httplib::ContentReader& reader) {
    stream_.allow_body(route_.max_body_bytes);
    const auto fits = [&] { return request_.body.size() <= route_.max_body_bytes; };
    const bool whole = reader([&](const char* bytes, std::size_t count) {
      request_.body.append(bytes, count);
      return fits();
    });
    if (!whole) throw fits() ? unreadable(400) : too_large();
  }

  void answer(const httplib::Request& head, httplib::Response& response) {
    reply_ = route_.answer(request_);
    if (!reply_.stream) return response.set_content(reply_.body, reply_.media_type);
    response.set_header("X-Accel-Buffering", "no");  // Or nginx would hold the sound back.
    const auto send = [this](std::size_t, httplib::DataSink& sink) { return send_stream(sink); };
    if (head.version == "HTTP/1.0") {  // It has no chunks, and is what nginx speaks by default.
      response.set_content_provider(reply_.media_type, send);
    } else {
      response.set_chunked_content_provider(reply_.media_type, send);
    }
  }

 private:
  void check_body_headers(const httplib::Request& head) const {
    const std::string type = head.get_header_value("Content-Type");
    if (text::lowercase(text::trim(text::split(type, ';').front())) != route_.body_type ||
        head.has_header("Content-Encoding")) {
      throw HttpError(415, "unsupported_media_type",
                      fmt::format("send the body uncompressed, with \"Content-Type: {}\"", route_.body_type));
    }
    const std::string length = head.get_header_value("Content-Length");
    if (length.empty() && !head.has_header("Transfer-Encoding"))
      throw HttpError(411, "length_required", "send a body, with its Content-Length");
    if (std::strtoull(length.c_str(), nullptr, 10) > route_.max_body_bytes) throw too_large();
  }

  HttpError too_large() const {
    return {413, "request_too_large",
            fmt::format("the body is over {} bytes; {}", route_.max_body_bytes, route_.remedy_for_size)};
  }

  bool send_stream(httplib::DataSink& sink) {
    const auto send = [&](std::string_view bytes) {
      return bytes.empty() || sink.write(bytes.data(), bytes.size());
    };
    try {
      if (!reply_.stream(stream_.connection(), send)) return false;
    } catch (const std::exception&) {
      io::log("warning: a request failed: {}\n", current_error().what());
      return false;
    }
    sink.done();
    return true;
  }

  HttpStream stream_;
  Request request_;
  Route route_;
  Reply reply_;
};

/// The library tells a handler nothing of its connection, and each connection has a thread to itself.
thread_local Exchange* current_exchange = nullptr;

class HttpServer : public httplib::Server {
 public:
  HttpServer(Access access, Router router) : access_(std::move(access)), router_(std::move(router)) {
    svr_sock_ = 0;  // Without a socket the library believes that it is shutting down, and streams nothing.
    set_default_headers(
        {{"Cache-Control", "no-store"},
         {"X-Content-Type-Options", "nosniff"},
         {"Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; media-src blob:; "
          "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}});
    set_pre_routing_handler([this](const httplib::Request& head, httplib::Response& response) {
      try {
        if (current_exchange->admit(head, response, access_, router_)) return HandlerResponse::Unhandled;
        current_exchange->answer(head, response);
      } catch (const std::exception&) {
        answer_with(response, current_error());
      }
      return HandlerResponse::Handled;
    });
    Post(".*",
         [](const httplib::Request& head, httplib::Response& response, const httplib::ContentReader& body) {
           try {
             current_exchange->read_body(body);
             current_exchange->answer(head, response);
           } catch (const std::exception&) {
             answer_with(response, current_error());
           }
         });
    set_error_handler(HandlerWithResponse([](const httplib::Request&, httplib::Response& response) {
      if (!response.body.empty()) return HandlerResponse::Unhandled;
      answer_with(response, unreadable(response.status));
      return HandlerResponse::Handled;
    }));
  }

  /// Reads one request and answers it. No second is read, so a refused body can never pass for one.
  void answer(Connection& connection) {
    Exchange exchange(connection);
    current_exchange = &exchange;
    process(*this, exchange.stream(), [&](httplib::Request& head) {
      head.headers = exchange.stream().end_head();
      // Speech is made afresh and sent as it comes, so it has no ranges and must not wait in a compressor.
      head.ranges.clear();
      head.headers.erase("Accept-Encoding");
    });
    current_exchange = nullptr;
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

  Access access_;
  Router router_;
};

}  // namespace

Endpoint routed_endpoint(Port port, Access access, Router router) {
  const auto server = std::make_shared<HttpServer>(std::move(access), std::move(router));
  return {std::move(port), [server](Connection& connection) { server->answer(connection); },
          whole_http_error};
}

}  // namespace tacodca::serve
