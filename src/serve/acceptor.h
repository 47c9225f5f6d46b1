#pragma once

#include <functional>
#include <string>
#include <vector>

#include "serve/connection.h"
#include "serve/http_error.h"
#include "serve/port.h"

namespace tacodca::serve {

/// A port and its protocol.
struct Endpoint {
  Port port;
  std::function<void(Connection&)> serve;
  /// The bytes to send to a client that is turned away before its request is read.
  std::function<std::string(const HttpError&)> refuse;
};

/// From now on SIGINT and SIGTERM raise the flag that this returns, and a second signal ends the program at
/// once.
const Flag& stop_on_signals();

/// Serves each connection on a thread of its own, and turns away at once those past `max_connections`. Once
/// `stopping` is raised it closes the ports, and returns when the connections have ended, which takes at
/// most kShutdownTimeout.
void accept_connections(std::vector<Endpoint> endpoints, int max_connections, const Flag& stopping);

}  // namespace tacodca::serve
