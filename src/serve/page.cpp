#include "serve/page.h"

#include <algorithm>
#include <array>

namespace tacodca::serve {

const PageFile* find_page_file(std::string_view path) {
  // clang-format off
  static constexpr std::array kFiles{
      PageFile{"/", "text/html; charset=utf-8",
#include "serve/page.html.inc"
      },
      PageFile{"/page.css", "text/css; charset=utf-8",
#include "serve/page.css.inc"
      },
      PageFile{"/page.js", "text/javascript; charset=utf-8",
#include "serve/page.js.inc"
      }};
  // clang-format on
  const auto found = std::ranges::find(kFiles, path, &PageFile::path);
  return found == kFiles.end() ? nullptr : &*found;
}

}  // namespace tacodca::serve
