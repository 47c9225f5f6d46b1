#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/documents/builder.h"

namespace tacodca::text {

/// The longest silence between two words, however many breaks make it up, and in a whole document.
inline constexpr double kMaxBreakSeconds = 60;
inline constexpr double kMaxTotalBreakSeconds = 4 * 3600;

/// Reads the common part of SSML, with or without <speak>. It opens no file and expands no declared entity.
/// Returns warnings for what it does not follow, and throws io::InputError with the line.
std::vector<std::string> read_ssml(std::string_view source, const Frontend& frontend,
                                   const DocumentOptions& options, DocumentBuilder& out);

}  // namespace tacodca::text
