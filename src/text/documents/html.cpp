#include "text/documents/html.h"

#include <algorithm>
#include <cctype>

#include "text/unicode.h"

namespace tacodca::text {
namespace {

std::string name_of_tag(std::string_view tag) {
  tag.remove_prefix(tag.starts_with("</") ? 2 : 1);
  return lowercase(tag.substr(0, tag.find_first_of(" \t\n/>")));
}

/// Of the tag that begins `html`, with all that it hides. One that is never closed hides the rest.
std::size_t hidden_length(std::string_view html) {
  const std::string_view tag = html.substr(0, html.find('>'));
  const std::string name = name_of_tag(tag);
  std::string close = html.starts_with("<!--") ? "-->" : ">";
  if (!html.starts_with("</") && (name == "script" || name == "style")) close = "</" + name + ">";
  const auto lower = [](unsigned char c) { return static_cast<char>(std::tolower(c)); };
  return std::ranges::search(html, close, {}, lower).end() - html.begin();
}

}  // namespace

bool parts_words(std::string_view tag) {
  return is_among(to_utf32(name_of_tag(tag)),
                  U"blockquote br caption dd details div dt figcaption h1 h2 h3 h4 h5 h6 hr li p pre section "
                  U"summary td th tr");
}

std::vector<std::string> visible_paragraphs(std::string_view html) {
  std::vector<std::string> paragraphs(1);
  while (!html.empty()) {
    const char32_t second = html.size() > 1 ? static_cast<unsigned char>(html[1]) : 0;
    const bool is_tag = html[0] == '<' && second < 0x80 && (is_letter(second) || is_any_of(second, U"/!?"));
    const std::size_t length = is_tag ? hidden_length(html) : 1;
    if (!is_tag) paragraphs.back() += html[0];
    if (is_tag && parts_words(html.substr(0, length)) && !paragraphs.back().empty())
      paragraphs.emplace_back();
    html.remove_prefix(length);
  }
  return paragraphs;
}

}  // namespace tacodca::text
