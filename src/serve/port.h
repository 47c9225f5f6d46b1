#pragma once

#include <string>

#include "serve/descriptor.h"

namespace tacodca::serve {

/// A TCP socket that listens.
struct Port {
  Descriptor socket;
  int number = 0;
  std::string address;  ///< As in a URL: "127.0.0.1:8000" or "[::1]:8000".
  bool is_loopback = false;
};

/// Listens on a port; 0 takes any that is free. Throws io::InputError, which names `option` as the remedy.
Port open_port(const std::string& host, int number, const std::string& option);

}  // namespace tacodca::serve
