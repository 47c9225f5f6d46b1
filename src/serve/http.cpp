#include "serve/http.h"

#include <fmt/format.h>

#include "io/console.h"
#include "serve/access.h"
#include "serve/http_server.h"
#include "serve/listings.h"
#include "serve/page.h"
#include "serve/speech_response.h"
#include "text/unicode.h"

namespace tacodca::serve {
namespace {

using httplib::Request;
using httplib::Response;
using Handled = httplib::Server::HandlerResponse;

constexpr const char* kJsonType = "application/json";
constexpr const char* kSpeechPath = "/v1/audio/speech";

/// The library tells a handler nothing of its connection, and each has a thread to itself.
thread_local Connection* current_connection = nullptr;

std::string error_body(const Refusal& refusal) {
  const char* type = refusal.status >= 500   ? "server_error"
                     : refusal.status == 429 ? "rate_limit_error"
                                             : "invalid_request_error";
  return to_line({{"error",
                   {{"message", refusal.what()},
                    {"type", type},
                    {"param", refusal.param.empty() ? Json() : Json(refusal.param)},
                    {"code", refusal.code}}}});
}

void answer_with(Response& response, const Refusal& refusal) {
  response.status = refusal.status;
  if (refusal.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  if (refusal.status == 429) response.set_header("Retry-After", "1");
  response.set_content(error_body(refusal), kJsonType);
}

std::string whole_http_refusal(const Refusal& refusal) {
  const std::string body = error_body(refusal);
  return fmt::format(
      "HTTP/1.1 {} Service Unavailable\r\nConnection: close\r\nRetry-After: 1\r\nContent-Type: {}\r\n"
      "Content-Length: {}\r\n\r\n{}",
      refusal.status, kJsonType, body.size(), body);
}

/// Sends the sound as it is made. A failure leaves the last chunk out, so no client takes a part for the
/// whole.
bool send_speech(SpeechResponse& speech, httplib::DataSink& sink) {
  try {
    while (!speech.ended()) {
      if (current_connection->wait({.flag = &speech.ready()}) != Connection::Woken::kFlag) return false;
      const std::string bytes = speech.next();
      if (!bytes.empty() && !sink.write(bytes.data(), bytes.size())) return false;
    }
  } catch (const std::exception&) {
    io::log("warning: a request failed: {}\n", current_refusal().what());
    return false;
  }
  sink.done();
  return true;
}

class HttpApi {
 public:
  HttpApi(Service& service, bool on_loopback) : service_(service), access_(service.options, on_loopback) {
    server_.set_default_headers(
        {{"Cache-Control", "no-store"},
         {"X-Content-Type-Options", "nosniff"},
         {"Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; media-src blob:; "
          "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}});
    server_.set_pre_routing_handler([this](const Request& request, Response& response) {
      try {
        return route(request, response);
      } catch (const std::exception&) {
        answer_with(response, current_refusal());
        return Handled::Handled;
      }
    });
    server_.Post(kSpeechPath,
                 [this](const Request& request, Response& response, const httplib::ContentReader& body) {
                   try {
                     speak(request, body, response);
                   } catch (const std::exception&) {
                     answer_with(response, current_refusal());
                   }
                 });
    server_.set_error_handler(httplib::Server::HandlerWithResponse([](const Request&, Response& response) {
      if (!response.body.empty()) return Handled::Unhandled;
      answer_with(response, unreadable(response.status));
      return Handled::Handled;
    }));
  }

  void serve(Connection& connection) {
    current_connection = &connection;
    server_.answer(connection, service_.options.limits);
  }

 private:
  /// Answers all that has no body to read, so that no body is read before its request has been let in.
  Handled route(const Request& request, Response& response) const {
    const std::string& path = request.path;
    access_.check_site(request.get_header_value("Host"), request.get_header_value("Origin"));
    const PageFile* file = find_page_file(path);
    if (file == nullptr && path != "/health") access_.check_key(request.get_header_value("Authorization"));
    if (path == kSpeechPath) {
      require_method(request, response, "POST");
      check_body_headers(request);
      return Handled::Unhandled;
    }
    if (file != nullptr) {
      response.set_content(file->content.data(), file->content.size(), file->media_type);
    } else if (const std::optional<Json> listing = find_listing(service_, path)) {
      response.set_content(to_line(*listing), kJsonType);
    } else {
      throw Refusal(
          404, "unknown_url",
          fmt::format("there is nothing at {}; speech is at POST {}, so a client's base URL ends in /v1",
                      in_quotes(path), kSpeechPath));
    }
    require_method(request, response, "GET");
    return Handled::Handled;
  }

  static void require_method(const Request& request, Response& response, const std::string& method) {
    if ((request.method == "HEAD" ? "GET" : request.method) == method) return;
    response.set_header("Allow", method);
    throw Refusal(405, "method_not_allowed", fmt::format("use {} for {}", method, in_quotes(request.path)));
  }

  /// A page of another site can post a form or plain text unasked, but not JSON.
  void check_body_headers(const Request& request) const {
    const std::string type = request.get_header_value("Content-Type");
    if (text::lowercase(text::trim(text::split(type, ';').front())) != kJsonType ||
        request.has_header("Content-Encoding")) {
      throw Refusal(415, "unsupported_media_type",
                    "send the body uncompressed, with \"Content-Type: application/json\"");
    }
    const std::string length = request.get_header_value("Content-Length");
    if (length.empty() && !request.has_header("Transfer-Encoding"))
      throw Refusal(411, "length_required", "send a JSON body, with its Content-Length");
    if (std::strtoull(length.c_str(), nullptr, 10) > service_.options.limits.body_bytes()) throw too_large();
  }

  void speak(const Request& request, const httplib::ContentReader& reader, Response& response) const {
    std::string body;
    const auto fits = [&] { return body.size() <= service_.options.limits.body_bytes(); };
    const bool whole = reader([&](const char* bytes, std::size_t count) {
      body.append(bytes, count);
      return fits();
    });
    if (!whole) throw fits() ? unreadable(400) : too_large();
    const auto speech = std::make_shared<SpeechResponse>(service_, read_speech_request(body));
    response.set_header("X-Accel-Buffering", "no");  // Or nginx would hold the sound back.
    const auto send = [speech](std::size_t, httplib::DataSink& sink) { return send_speech(*speech, sink); };
    if (request.version == "HTTP/1.0") {  // It has no chunks, and is what nginx speaks by default.
      response.set_content_provider(speech->media_type(), send);
    } else {
      response.set_chunked_content_provider(speech->media_type(), send);
    }
  }

  Refusal too_large() const {
    return {413, "request_too_large",
            fmt::format("the body is over {} bytes; send the text in parts, or raise --max-characters",
                        service_.options.limits.body_bytes())};
  }

  static Refusal unreadable(int status) {
    return {status, "invalid_http",
            fmt::format(
                "the request cannot be read; send valid HTTP/1.1, with under {} KiB of headers, within {} s",
                kMaxHeaderBytes >> 10, kRequestPatience.count())};
  }

  Service& service_;
  Access access_;
  HttpServer server_;
};

}  // namespace

Endpoint http_endpoint(Port port, Service& service) {
  const auto api = std::make_shared<HttpApi>(service, port.is_loopback);
  return {std::move(port), [api](Connection& connection) { api->serve(connection); }, whole_http_refusal};
}

}  // namespace tacodca::serve
