#pragma once

// HTTP with the guards that every site of ours needs. cpp-httplib stays behind this header.

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "serve/acceptor.h"
#include "serve/access.h"

namespace tacodca::serve {

inline constexpr const char* kJsonType = "application/json";

struct Request {
  std::string path;
  std::string authorization;
  std::multimap<std::string, std::string> query;
  std::string body;
};

struct Reply {
  std::string media_type;
  std::string body;
  /// Sends a part of the body. False once the client is gone.
  using Send = std::function<bool(std::string_view)>;
  /// If set, it sends the body as that is made. Where it returns false or throws, the last chunk is left out,
  /// so that no client takes a part for the whole.
  std::function<bool(Connection&, const Send&)> stream;
};

/// What a path does.
struct Route {
  std::function<Reply(const Request&)> answer;
  /// Empty for GET. For POST it must be a type that another site's page cannot send unasked, so no form and
  /// no plain text.
  std::string body_type;
  std::size_t max_body_bytes = 0;
  std::string remedy_for_size;  ///< Ends the message for a larger body.
};

/// Finds the route of a request whose body has not been read, or throws HttpError.
using Router = std::function<Route(const Request&)>;

/// Answers one request on each connection. `access`, the method, and the type and size of the body are
/// checked before the body is read. An exception becomes an error in JSON, in OpenAI's form.
Endpoint routed_endpoint(Port port, Access access, Router router);

}  // namespace tacodca::serve
