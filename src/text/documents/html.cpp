#include "text/documents/html.h"

#include <cmark-gfm.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "io/encoding.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

constexpr std::size_t kMaxNameBytes = 40;

std::string name_of_tag(std::string_view tag) {
  tag = tag.substr(tag.starts_with("</") ? 2 : 1, kMaxNameBytes);
  return lowercase(tag.substr(0, tag.find_first_of(" \t\n/>")));
}

/// The length of the tag that begins `html`. A value in quotes may hold ">".
std::size_t tag_length(std::string_view html) {
  for (std::size_t at = 0; (at = html.find_first_of("=>", at)) != std::string_view::npos;) {
    if (html[at++] == '>') return at;
    at = html.find_first_not_of(" \t\n", at);
    if (at != std::string_view::npos && (html[at] == '"' || html[at] == '\''))
      at = html.find(html[at], at + 1);
  }
  return html.size();
}

/// The length of the tag that begins `html`, with all that it hides. One that is never closed hides the rest.
std::size_t hidden_length(std::string_view html) {
  const auto start_of = [&](std::string_view close, std::size_t offset) -> std::size_t {
    const auto lower = [](unsigned char c) { return static_cast<char>(std::tolower(c)); };
    return std::ranges::search(html.substr(offset), close, {}, lower).begin() - html.begin();
  };
  if (html.starts_with("<!--")) return std::min(start_of("-->", 2) + 3, html.size());
  const std::size_t length = tag_length(html);
  if (html.starts_with("</") || html.substr(0, length).ends_with("/>")) return length;
  const std::string name = name_of_tag(html);
  if (name == "rt" || name == "rp") return start_of("</r", length);  // </ruby> closes them too.
  const bool hides = is_among(to_utf32(name), U"noscript script style svg template title");
  return hides ? start_of("</" + name, length) : length;
}

}  // namespace

bool parts_words(std::string_view tag) {
  return is_among(
      to_utf32(name_of_tag(tag)),
      U"address article aside blockquote br button caption dd details div dl dt figcaption figure footer "
      U"h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table td th tr ul");
}

std::string resolve_entity(std::string_view reference) {
  const auto is_of_a_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '#'; };
  if (reference.size() < 3 || !std::ranges::all_of(reference.substr(1, reference.size() - 2), is_of_a_name))
    return std::string(reference);
  // cmark has the standard's table of names.
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> tree(
      cmark_parse_document(reference.data(), reference.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  const char* literal = cmark_node_get_literal(cmark_node_first_child(cmark_node_first_child(tree.get())));
  const std::string character = literal == nullptr ? "" : literal;
  // The standard takes these numbers for those of Windows-1252, as in &#146;.
  const char32_t code = at(to_utf32(character), 0);
  if (code >= 0x80 && code < 0xA0)
    return io::convert_to_utf8(std::string(1, static_cast<char>(code)), "windows-1252")->text;
  if (code == U'\u200E' || code == U'\u200F') return "";  // They only set the direction of writing.
  return code < ' ' || code == U'\u00A0' || code == U'\uFFFD' ? " " : character;
}

std::vector<std::string> visible_paragraphs(std::string_view html) {
  std::vector<std::string> paragraphs(1);
  while (!html.empty()) {
    const char32_t second = html.size() > 1 ? static_cast<unsigned char>(html[1]) : 0;
    const bool is_tag = html[0] == '<' && second < 0x80 && (is_letter(second) || is_any_of(second, U"/!?"));
    std::size_t length = 1;
    if (is_tag) {
      length = hidden_length(html);
      if (parts_words(html) && !paragraphs.back().empty()) paragraphs.emplace_back();
    } else if (html[0] == '&') {
      const std::size_t end = html.substr(0, kMaxNameBytes).find_first_of("; \t\n<&", 1);
      if (end != std::string_view::npos && html[end] == ';') length = end + 1;
      paragraphs.back() += resolve_entity(html.substr(0, length));
    } else {
      paragraphs.back() += html[0] == '\n' ? ' ' : html[0];
    }
    html.remove_prefix(length);
  }
  return paragraphs;
}

}  // namespace tacodca::text
