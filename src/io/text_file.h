#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace tacodca::io {

inline constexpr std::size_t kMaxTextFileBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxTextLineBytes = std::size_t{4} << 20;

inline bool is_ascii(char byte) { return (byte & 0x80) == 0; }

/// Text as any editor saved it, turned into valid UTF-8 with '\n' line ends and the same line numbers.
///
/// "auto" leaves the encoding to ICU's detector.
/// `encoding` may also be any name that ICU knows; a byte-order mark overrules it.
/// Throws InputError, naming `name_for_errors` and the line, counted from `first_line`.
std::string decode_text(std::string_view bytes, const std::filesystem::path& name_for_errors,
                        std::string_view encoding = "auto", long first_line = 1);

std::string read_text_file(const std::filesystem::path& path, std::string_view encoding = "auto");

}  // namespace tacodca::io
