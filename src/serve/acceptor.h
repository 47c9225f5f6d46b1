#pragma once

#include <functional>
#include <string>
#include <vector>

#include "serve/connection.h"
#include "serve/port.h"
#include "serve/refusal.h"

namespace tacodca::serve {

/// A port and its protocol.
struct Endpoint {
  Port port;
  std::function<void(Connection&)> serve;
  /// All that a client gets who is turned away unheard.
  std::function<std::string(const Refusal&)> refuse;
};

/// From now on SIGINT and SIGTERM raise the flag that this returns, and a second Ctrl-C ends the program at
/// once.
const Flag& stop_on_signals();

/// Serves each connection on a thread of its own, and turns away at once those past `most_connections`. Once
/// `stopping` is raised it closes the ports, and returns when the connections have ended.
void accept_connections(std::vector<Endpoint> endpoints, int most_connections, const Flag& stopping);

}  // namespace tacodca::serve
