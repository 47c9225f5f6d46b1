#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/documents/builder.h"

namespace tacodca::text {

/// Between two words, however many breaks make it up; and of all the breaks of a document.
inline constexpr double kMaxBreakSeconds = 60;
inline constexpr double kMaxTotalBreakSeconds = 4 * 3600;

/// The common part of SSML, with or without <speak> around it. It opens no file and expands no entity of the
/// document's own. Returns warnings for what it does not follow, and throws io::InputError with the line.
std::vector<std::string> read_ssml(std::string_view source, const Frontend& frontend,
                                   const DocumentOptions& options, DocumentBuilder& out);

}  // namespace tacodca::text
