#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace tacodca::io {

inline constexpr std::size_t kMaxTextFileBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxTextLineBytes = std::size_t{4} << 20;

/// Text as any editor saved it, turned into valid UTF-8 with '\n' line ends and the same line numbers.
///
/// "auto" recognises UTF-8, UTF-16, UTF-32 and Windows-1252, and refuses to guess at anything else.
/// `encoding` may also be any name that iconv knows; a byte-order mark overrules it.
/// Throws InputError, naming `name_for_errors` and the line.
std::string decode_text(std::string_view bytes, const std::filesystem::path& name_for_errors,
                        std::string_view encoding = "auto");

std::string read_text_file(const std::filesystem::path& path, std::string_view encoding = "auto");

}  // namespace tacodca::io
