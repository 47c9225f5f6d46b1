#include "serve/acceptor.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <future>
#include <list>
#include <thread>

#include "io/console.h"

namespace tacodca::serve {
namespace {

/// Refused sockets stay open for a moment, with no thread, so that their clients can finish sending and read
/// why.
class TurnedAway {
 public:
  void add(Descriptor socket, std::string_view answer) {
    send(socket.get(), answer.data(), answer.size(), MSG_NOSIGNAL);
    shutdown(socket.get(), SHUT_WR);
    held_.emplace_back(std::move(socket), Clock::now() + std::chrono::seconds(1));
  }
  void close_old() {
    constexpr std::size_t kMaxHeld = 128;
    while (!held_.empty() && (held_.size() > kMaxHeld || held_.front().second < Clock::now()))
      held_.pop_front();
  }

 private:
  std::deque<std::pair<Descriptor, Clock::time_point>> held_;
};

void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void serve_client(const Endpoint& endpoint, Descriptor socket, const Flag& stopping) {
  Connection connection(std::move(socket), stopping);
  try {
    endpoint.serve(connection);
  } catch (const std::exception&) {
    io::log("warning: a connection failed: {}\n", current_error().what());
  }
  connection.linger();
}

}  // namespace

const Flag& stop_on_signals() {
  static const Flag stopping;
  static std::atomic_flag signalled;
  const auto stop = [](int signal) {
    // The default action would not do, since a container's first process has none.
    if (signalled.test_and_set()) std::_Exit(128 + signal);
    stopping.raise();  // NOLINT(bugprone-signal-handler): it only writes to a descriptor.
  };
  std::signal(SIGINT, stop);
  std::signal(SIGTERM, stop);
  std::signal(SIGPIPE, SIG_IGN);
  return stopping;
}

void accept_connections(std::vector<Endpoint> endpoints, int max_connections, const Flag& stopping) {
  allow_all_descriptors();
  const HttpError full(
      503, "too_many_connections",
      fmt::format("the server has {} connections already; try again, or raise --max-connections",
                  max_connections));
  std::vector<pollfd> polled;
  polled.reserve(endpoints.size() + 1);
  for (const Endpoint& endpoint : endpoints) polled.push_back({endpoint.port.socket.get(), POLLIN, 0});
  polled.push_back({stopping.descriptor(), POLLIN, 0});

  TurnedAway turned_away;
  std::list<std::future<void>> clients;  // Each waits for its thread as it is destroyed.
  while (polled.back().revents == 0) {
    const bool any = poll(polled.data(), polled.size(), /*timeout=*/1000) > 0;
    turned_away.close_old();
    clients.remove_if([](const std::future<void>& client) {
      return client.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    for (std::size_t index = 0; any && index < endpoints.size(); ++index) {
      if (polled[index].revents == 0) continue;
      Descriptor socket(accept4(polled[index].fd, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
      if (socket.get() < 0) {
        if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(std::chrono::milliseconds(50));
      } else if (std::ssize(clients) >= max_connections) {
        turned_away.add(std::move(socket), endpoints[index].refuse(full));
      } else {
        try {
          clients.push_back(std::async(std::launch::async, serve_client, std::cref(endpoints[index]),
                                       std::move(socket), std::cref(stopping)));
        } catch (const std::system_error& error) {
          io::log("warning: no thread for a connection: {}; lower --max-connections\n", error.what());
        }
      }
    }
  }
  for (Endpoint& endpoint : endpoints) endpoint.port.socket = Descriptor();
}

}  // namespace tacodca::serve
