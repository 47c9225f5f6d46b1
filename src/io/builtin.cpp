#include "io/builtin.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include "io/error.h"

namespace tacodca::io {
namespace {

/// Of the program or the shared object that this code was linked into.
std::filesystem::path own_folder() {
  Dl_info info{};
  void* found = nullptr;
  const bool is_shared = dladdr1(reinterpret_cast<void*>(&builtin_file), &info, &found, RTLD_DL_LINKMAP) != 0 &&
                         *static_cast<link_map*>(found)->l_name != '\0';
  return std::filesystem::canonical(is_shared ? info.dli_fname : "/proc/self/exe").parent_path();
}

}  // namespace

std::filesystem::path builtin_file(const std::filesystem::path& model) {
  if (model != kBaseVoice) throw InputError(model, fmt::format("no such voice comes with tacodca; use {}", kBaseVoice));
  const std::filesystem::path here = own_folder();
  // A program that only links the library is told of the installed folder by its build.
  const char* named = std::getenv("TACODCA_VOICES");
  for (const std::filesystem::path& folder :
       {named != nullptr ? named : here / "voices", here.parent_path() / "share/tacodca/voices"}) {
    if (std::filesystem::exists(folder / "en.safetensors")) return folder / "en.safetensors";
  }
  throw InputError(model, fmt::format("en.safetensors is neither in {} nor in {}; install tacodca again, or set "
                                      "TACODCA_VOICES to the folder that has it",
                                      named != nullptr ? named : (here / "voices").string(),
                                      (here.parent_path() / "share/tacodca/voices").string()));
}

}  // namespace tacodca::io
