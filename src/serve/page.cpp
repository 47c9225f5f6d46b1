#include "serve/page.h"

#include <algorithm>
#include <array>

namespace tacodca::serve {

std::span<const PageFile> page_files() {
  // clang-format off
  static constexpr std::array kFiles{
      PageFile{"/",
#include "serve/page.html.inc"
      },
      PageFile{"/page.css",
#include "serve/page.css.inc"
      },
      PageFile{"/page.js",
#include "serve/page.js.inc"
      }};
  // clang-format on
  return kFiles;
}

std::optional<Route> find_page_file(std::span<const PageFile> files, std::string_view path) {
  const auto found = std::ranges::find(files, path, &PageFile::path);
  if (found == files.end()) return std::nullopt;
  const std::string type = path.ends_with(".js") ? "javascript" : path.ends_with(".css") ? "css" : "html";
  return Route{[type, content = found->content](const Request&) {
    return Reply{"text/" + type + "; charset=utf-8", std::string(content)};
  }};
}

}  // namespace tacodca::serve
