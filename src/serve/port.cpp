#include "serve/port.h"

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <memory>

#include "io/error.h"

namespace tacodca::serve {
namespace {

Port described(Descriptor socket) {
  sockaddr_storage bound{};
  socklen_t size = sizeof bound;
  auto* address = reinterpret_cast<sockaddr*>(&bound);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> number{};
  getsockname(socket.get(), address, &size);
  getnameinfo(address, size, host.data(), host.size(), number.data(), number.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  const std::string name = bound.ss_family == AF_INET6 ? fmt::format("[{}]", host.data()) : host.data();
  return {std::move(socket), std::stoi(number.data()), name + ':' + number.data(),
          name.starts_with("127.") || name == "[::1]"};
}

}  // namespace

Port open_port(const std::string& host, int number, const std::string& option) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(number).c_str(), &hints, &found)) {
    throw io::InputError(fmt::format("--host {}: {}; give an address of this machine, or 0.0.0.0 for all",
                                     host, gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);

  int error = 0;
  for (const addrinfo* next = found; next != nullptr && error != EADDRINUSE; next = next->ai_next) {
    Descriptor socket(::socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;  // So that a restart need not wait for the last run's connections to expire.
    if (setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(socket.get(), next->ai_addr, next->ai_addrlen) == 0 && listen(socket.get(), SOMAXCONN) == 0)
      return described(std::move(socket));
    error = errno;
  }
  throw io::InputError(fmt::format("cannot listen on port {} of {}: {}; choose another {}", number, host,
                                   std::strerror(error), error == EADDRNOTAVAIL ? "--host" : option));
}

}  // namespace tacodca::serve
