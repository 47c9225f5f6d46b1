#pragma once

#include <functional>
#include <string>
#include <vector>

#include "serve/descriptor.h"
#include "serve/options.h"

namespace tacodca::serve {

struct Serving {
  std::string url;
  int port = 0;
  std::string wyoming_url;  ///< Empty if there is no such port.
  int wyoming_port = 0;
  std::vector<std::string> voices;
};

/// Loads the voices, opens the ports and calls `on_ready`. Once `stopping` is raised it takes no more
/// requests, and returns when those that it has are answered.
void run_server(const Options& options, const Flag& stopping,
                const std::function<void(const Serving&)>& on_ready);

}  // namespace tacodca::serve
