#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "io/error.h"

namespace tacodca::io {

inline constexpr std::size_t kMaxTextFileBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxTextLineBytes = std::size_t{4} << 20;

/// Bytes that are not text in the encoding that they were read in.
class EncodingError : public InputError {
 public:
  using InputError::InputError;
};

/// Text as any editor saved it, turned into valid UTF-8 with '\n' line ends and the same line numbers.
///
/// A byte-order mark decides the encoding, or else `encoding`, which is any name that ICU knows. With "auto",
/// the text is in the encoding that it declares as XML or HTML, or else in UTF-8. Nothing is guessed. Throws
/// InputError, naming `name_for_errors`, the line counted from `first_line`, and `setting`: the key or flag
/// that gives `encoding`, which is empty for a format that is always Unicode.
std::string decode_text(std::string_view bytes, const std::filesystem::path& name_for_errors,
                        std::string_view encoding = "auto", std::string_view setting = "",
                        long first_line = 1);

std::string read_text_file(const std::filesystem::path& path, std::string_view encoding = "auto",
                           std::string_view setting = "");

}  // namespace tacodca::io
