#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

/// Parsed XML that knows its lines. pugixml would pass over a document's own entities and keep an unknown one
/// as text, so those are refused here. Throws io::InputError with the line.
class XmlSource {
 public:
  /// `source` is UTF-8 that outlives this. It may have text and several elements at its top.
  XmlSource(std::string_view source, std::string name);

  pugi::xml_node root() const { return tree_; }
  long line_of(pugi::xml_node node) const { return line_at(node.offset_debug()); }
  /// Refuses a reference in the node's text or attributes that names no character.
  void check_references(pugi::xml_node node) const;

 private:
  long line_at(std::size_t offset) const;

  std::string_view source_;
  std::string name_;
  std::vector<std::size_t> line_ends_;
  pugi::xml_document tree_;
};

}  // namespace tacodca::text
