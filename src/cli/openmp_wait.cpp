// Shortens how long an idle OpenMP thread spins before it sleeps. By default it holds a core that the thread
// it waits for may need, so that beside busy processes two threads are many times slower than one.

#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <string_view>

namespace tacodca::cli {
namespace {

/// LLVM's OpenMP reads the first, and GNU's the second.
constexpr std::array kShortSpin{"KMP_BLOCKTIME=1", "GOMP_SPINCOUNT=10000"};

/// OpenMP reads its settings as it loads, before main, so the program starts again with them. No library is
/// initialised yet: that keeps the cost to a few milliseconds, and rules out the heap and setenv.
void restart_with_short_spin(int /*argc*/, char** argv, char** environment) {
  const bool was_run_through_the_loader = getauxval(AT_BASE) == 0;
  if (was_run_through_the_loader) return;
  static constinit std::array<const char*, 4096> variables{kShortSpin[0], kShortSpin[1]};
  for (std::size_t count = kShortSpin.size(); *environment != nullptr; ++environment, ++count) {
    const std::string_view variable = *environment;
    const std::string_view name = variable.substr(0, variable.find('='));
    const bool is_chosen = name == "KMP_BLOCKTIME" || name == "GOMP_SPINCOUNT" || name == "OMP_WAIT_POLICY";
    if (is_chosen || count + 1 == variables.size()) return;
    variables[count] = *environment;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
  execve(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv, const_cast<char**>(variables.data()));
}

[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kBeforeLibraries = &restart_with_short_spin;

}  // namespace
}  // namespace tacodca::cli
