#pragma once

// The raw HTML that Markdown may hold. cmark finds it, and does not look inside.

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

/// Whether a tag, such as "<br>" or "</td>", keeps the words on its two sides apart.
bool parts_words(std::string_view tag);

/// The text without tags, comments, scripts and styles, cut at each tag that parts words. Entities stay.
std::vector<std::string> visible_paragraphs(std::string_view html);

}  // namespace tacodca::text
