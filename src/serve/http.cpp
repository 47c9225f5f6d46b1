#include "serve/http.h"

#include <fmt/format.h>

#include "serve/listings.h"
#include "serve/page.h"
#include "serve/speech_response.h"

namespace tacodca::serve {
namespace {

constexpr const char* kSpeechPath = "/v1/audio/speech";

Reply speech_reply(Service& service, const Request& request) {
  const auto speech = std::make_shared<SpeechResponse>(service, read_speech_request(request.body));
  return {.media_type = speech->media_type(),
          .stream = [speech](Connection& connection, const Reply::Send& send) {
            while (!speech->ended()) {
              if (connection.wait({.flag = &speech->ready()}) != Connection::Woken::kFlag ||
                  !send(speech->next()))
                return false;
            }
            return true;
          }};
}

Route find_route(Service& service, const Request& head) {
  if (std::optional<Route> file = find_page_file(page_files(), head.path)) return *file;
  if (head.path != "/health") check_key(head.authorization, service.options.api_key);
  if (head.path == kSpeechPath) {
    return {[&service](const Request& request) { return speech_reply(service, request); }, kJsonType,
            service.options.limits.body_bytes(), "send the text in parts, or raise --max-characters"};
  }
  if (const std::optional<Json> listing = find_listing(service, head.path))
    return {[line = to_line(*listing)](const Request&) { return Reply{kJsonType, line}; }};
  throw HttpError(
      404, "unknown_url",
      fmt::format("there is nothing at {}; speech is at POST {}, so a client's base URL ends in /v1",
                  in_quotes(head.path), kSpeechPath));
}

}  // namespace

Endpoint http_endpoint(Port port, Service& service) {
  Access access(service.options.host, service.options.allowed_hosts, port.is_loopback);
  return routed_endpoint(std::move(port), std::move(access),
                         [&service](const Request& head) { return find_route(service, head); });
}

}  // namespace tacodca::serve
