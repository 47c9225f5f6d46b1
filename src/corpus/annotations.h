#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tacodca::corpus {

/// Text in [brackets], <angle brackets>, (parentheses) or *asterisks*, with its marks.
struct Annotation {
  std::size_t position = 0;
  std::string_view text;
  bool names_a_sound = false;  ///< Such as [laughs] or <noise>. Others may be an editor's words, and spoken.
};

std::optional<Annotation> find_annotation(std::string_view text, std::size_t from = 0);

}  // namespace tacodca::corpus
