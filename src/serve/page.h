#pragma once

#include <string_view>

namespace tacodca::serve {

/// A part of the page at /. All are compiled in.
struct PageFile {
  std::string_view path;
  const char* media_type;
  std::string_view content;
};

/// Null for any other path.
const PageFile* find_page_file(std::string_view path);

}  // namespace tacodca::serve
