#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "serve/http_server.h"

namespace tacodca::serve {

/// A page, a script or a style sheet that is compiled in.
struct PageFile {
  std::string_view path;
  std::string_view content;
};

/// The page that `tacodca serve` has at /.
std::span<const PageFile> page_files();

/// The route to the one of `files` that is at `path`, if any is.
std::optional<Route> find_page_file(std::span<const PageFile> files, std::string_view path);

}  // namespace tacodca::serve
