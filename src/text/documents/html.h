#pragma once

// Web pages, and the HTML in Markdown and subtitles. cmark finds HTML, and does not look inside.

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

/// Whether a tag, such as "<br>" or "</td>", keeps the words on its two sides apart.
bool parts_words(std::string_view tag);

/// The character of a reference such as "&rsquo;" or "&#8217;". Anything else comes back as it is.
std::string resolve_entity(std::string_view reference);

/// What a browser shows, without line ends, cut at each tag that parts words. Ruby annotations, which repeat
/// the words under them, are left out.
std::vector<std::string> visible_paragraphs(std::string_view html);

}  // namespace tacodca::text
