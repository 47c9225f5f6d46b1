#include "text/documents/xml_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/error.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// Takes what stands between "&" and ";".
bool is_xml_reference(std::string_view name) {
  if (!name.starts_with('#')) return is_among(to_utf32(name), U"amp apos gt lt quot");
  const bool is_hex = name.starts_with("#x");
  name.remove_prefix(is_hex ? 2 : 1);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), code, is_hex ? 16 : 10);
  return error == std::errc() && end == name.data() + name.size() && code > 0 && code <= 0x10FFFF &&
         (code < 0xD800 || code > 0xDFFF);
}

const char* remedy_for(pugi::xml_parse_status status) {
  if (status == pugi::status_end_element_mismatch)
    return "close each tag in the order that it was opened, and end an empty one with />";
  if (status == pugi::status_bad_attribute) return R"(write name="value", with straight quotation marks)";
  return "write a < of the text as &lt;";
}

}  // namespace

XmlSource::XmlSource(std::string_view source, std::string name) : source_(source), name_(std::move(name)) {
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source[i] == '\n') line_ends_.push_back(i);
  }
  constexpr unsigned kFlags = pugi::parse_cdata | pugi::parse_escapes | pugi::parse_wconv_attribute |
                              pugi::parse_ws_pcdata | pugi::parse_doctype | pugi::parse_fragment;
  const pugi::xml_parse_result result =
      tree_.load_buffer(source.data(), source.size(), kFlags, pugi::encoding_utf8);
  if (!result) {
    throw io::InputError(name_, line_at(result.offset),
                         fmt::format("this is not well-formed XML ({}); {}", lowercase(result.description()),
                                     remedy_for(result.status)));
  }
  for (const pugi::xml_node node : tree_.children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != std::string_view::npos)
      throw io::InputError(name_, line_of(node),
                           "entities may not be declared; write their text in their place");
  }
}

void XmlSource::check_references(pugi::xml_node node) const {
  const auto begin = static_cast<std::size_t>(node.offset_debug());
  const std::string_view text = source_.substr(begin, source_.find('<', begin) - begin);
  for (std::size_t at = text.find('&'); at != std::string_view::npos; at = text.find('&', at + 1)) {
    const std::string_view rest = text.substr(at + 1);
    const std::size_t length = rest.find_first_of(";&\"' \t\n");
    // A lone ampersand, as in "AT&T", can only be itself.
    if (length == 0 || length == std::string_view::npos || rest[length] != ';') continue;
    if (is_xml_reference(rest.substr(0, length))) continue;
    throw io::InputError(
        name_, line_at(begin + at),
        fmt::format("XML has no character &{:.40}; write the character itself, or &amp; for &",
                    rest.substr(0, length)));
  }
}

long XmlSource::line_at(std::size_t offset) const {
  return 1 + (std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin());
}

}  // namespace tacodca::text
