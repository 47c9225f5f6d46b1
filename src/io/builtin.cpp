#include "io/builtin.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include <vector>

#include "io/error.h"

namespace tacodca::io {
namespace {

/// The folder of the program or the shared object that this code was linked into.
std::filesystem::path own_folder() {
  Dl_info info{};
  void* found = nullptr;
  const bool is_shared =
      dladdr1(reinterpret_cast<void*>(&builtin_file), &info, &found, RTLD_DL_LINKMAP) != 0 &&
      *static_cast<link_map*>(found)->l_name != '\0';
  return std::filesystem::canonical(is_shared ? info.dli_fname : "/proc/self/exe").parent_path();
}

}  // namespace

const char* installed_voices = nullptr;

std::filesystem::path builtin_file(const std::filesystem::path& model) {
  if (model != kBaseVoice)
    throw InputError(model, fmt::format("no such voice comes with tacodca; use {}", kBaseVoice));
  const std::filesystem::path here = own_folder();
  std::vector<std::string> folders{here / "voices", here.parent_path() / "share/tacodca/voices"};
  if (installed_voices != nullptr) folders.emplace_back(installed_voices);
  if (const char* named = std::getenv("TACODCA_VOICES")) folders = {named};
  for (const std::filesystem::path folder : folders) {
    if (std::filesystem::exists(folder / "en.safetensors")) return folder / "en.safetensors";
  }
  throw InputError(model,
                   fmt::format("en.safetensors is not in {}; install tacodca again, or set TACODCA_VOICES "
                               "to the folder that has it",
                               fmt::join(folders, " or ")));
}

}  // namespace tacodca::io
