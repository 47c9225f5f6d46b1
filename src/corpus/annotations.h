#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tacodca::corpus {

/// Text in [brackets], <angle brackets>, (parentheses) or *asterisks*, with its marks.
struct Annotation {
  std::size_t position = 0;
  std::string_view text;
  /// True for the likes of [laughs] and <noise>. Other annotations may be words that are spoken.
  bool names_a_sound = false;
};

std::optional<Annotation> find_annotation(std::string_view text, std::size_t from = 0);

}  // namespace tacodca::corpus
