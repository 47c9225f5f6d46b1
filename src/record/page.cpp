#include "record/page.h"

#include <array>

namespace tacodca::record {

std::span<const serve::PageFile> page_files() {
  // clang-format off
  static constexpr std::array kFiles{
      serve::PageFile{"/",
#include "record/record.html.inc"
      },
      serve::PageFile{"/record.css",
#include "record/record.css.inc"
      },
      serve::PageFile{"/record.js",
#include "record/record.js.inc"
      },
      serve::PageFile{"/microphone.js",
#include "record/microphone.js.inc"
      },
      serve::PageFile{"/capture.js",
#include "record/capture.js.inc"
      },
      serve::PageFile{"/page.css",
#include "serve/page.css.inc"
      }};
  // clang-format on
  return kFiles;
}

}  // namespace tacodca::record
