#pragma once

#include <string>
#include <string_view>

#include "text/documents/builder.h"

namespace tacodca::text {

inline constexpr int kMaxTableColumns = 128;
inline constexpr std::size_t kMaxMarkdownTreeBytes = std::size_t{128} << 20;

/// Reads CommonMark with GitHub's tables, task lists, strikethrough and footnotes. It adds the text that the
/// rendered page shows, and none of the marks. Throws io::InputError past a limit.
void read_markdown(std::string_view source, const std::string& name, DocumentBuilder& out);

}  // namespace tacodca::text
