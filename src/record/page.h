#pragma once

#include <span>

#include "serve/page.h"

namespace tacodca::record {

/// The recording page.
std::span<const serve::PageFile> page_files();

}  // namespace tacodca::record
