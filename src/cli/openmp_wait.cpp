// Shortens how long an idle OpenMP thread spins before it sleeps. By default it holds a core that the thread
// it waits for may need, so that beside busy processes two threads are many times slower than one.
// OpenMP reads its environment as it loads, so a setenv in main would come too late.

#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>

extern "C" [[gnu::weak]] void kmp_set_defaults(const char* settings);

namespace tacodca::cli {
namespace {

bool has_llvm_openmp() { return kmp_set_defaults != nullptr; }

[[gnu::constructor]] void shorten_llvm_spin() {
  const bool is_chosen = std::getenv("KMP_BLOCKTIME") != nullptr || std::getenv("OMP_WAIT_POLICY") != nullptr;
  // A thread that yields while it spins gives a whole time slice to a busy process.
  if (has_llvm_openmp() && !is_chosen) kmp_set_defaults("KMP_BLOCKTIME=200us|KMP_USE_YIELD=0");
}

/// GNU's OpenMP has no such function, so the program starts again with one more variable. No library is
/// initialised yet, which keeps that quick, and rules out the heap and setenv.
void shorten_gnu_spin(int /*argc*/, char** argv, char** environment) {
  const bool was_run_through_the_loader = getauxval(AT_BASE) == 0;
  if (has_llvm_openmp() || was_run_through_the_loader) return;
  static constinit std::array<const char*, 4096> variables{"GOMP_SPINCOUNT=10000"};
  for (std::size_t count = 1; *environment != nullptr; ++environment, ++count) {
    const std::string_view variable = *environment;
    const bool is_chosen =
        variable.starts_with("GOMP_SPINCOUNT=") || variable.starts_with("OMP_WAIT_POLICY=");
    if (is_chosen || count + 1 == variables.size()) return;
    variables[count] = *environment;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
  execve(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv, const_cast<char**>(variables.data()));
}

[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kBeforeLibraries = &shorten_gnu_spin;

}  // namespace
}  // namespace tacodca::cli
