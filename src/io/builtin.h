#pragma once

#include <filesystem>
#include <string_view>

namespace tacodca::io {

/// The base voice that comes with the program.
inline constexpr std::string_view kBaseVoice = "builtin:en";

inline bool is_builtin(const std::filesystem::path& model) { return model.native().starts_with("builtin:"); }

/// The installed package's folder of voices, in a program that was built against it.
extern const char* installed_voices;

/// The file of such a voice, in the build folder or an installed copy. Throws InputError.
std::filesystem::path builtin_file(const std::filesystem::path& model);

}  // namespace tacodca::io
