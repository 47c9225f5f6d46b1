#include "record/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "serve/descriptor.h"

namespace tacodca::record {

std::string run_self(std::vector<std::string> arguments, const std::filesystem::path& log,
                     const std::function<bool()>& should_stop) {
  const auto checked = [&](int result) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start training");
    return result;
  };
  arguments.insert(arguments.begin(), "tacodca");
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t index = 0; index < arguments.size(); ++index) argv[index] = arguments[index].data();
  const serve::Descriptor errors(checked(open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)));
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  const serve::Descriptor reading(ends[0]);
  serve::Descriptor writing(ends[1]);

  const pid_t parent = getpid();
  const pid_t child = checked(fork());
  if (child == 0) {  // Another thread may have held a lock, so only system calls follow.
    std::signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setpriority(PRIO_PROCESS, 0,
                getpriority(PRIO_PROCESS, 0) + 1);  // The browser may be recording meanwhile.
    dup2(writing.get(), STDOUT_FILENO);
    dup2(errors.get(), STDERR_FILENO);
    if (getppid() == parent) execv("/proc/self/exe", argv.data());
    _exit(1);
  }
  writing = serve::Descriptor();

  std::string output;
  std::array<char, 4096> block{};
  for (bool is_told = false;;) {
    if (should_stop() && !std::exchange(is_told, true)) kill(child, SIGTERM);
    pollfd polled{reading.get(), POLLIN, 0};
    if (poll(&polled, 1, /*timeout=*/250) <= 0) continue;
    const ssize_t count = read(reading.get(), block.data(), block.size());
    if (count <= 0) break;
    output.append(block.data(), count);
  }
  waitpid(child, nullptr, 0);
  return output;
}

}  // namespace tacodca::record
