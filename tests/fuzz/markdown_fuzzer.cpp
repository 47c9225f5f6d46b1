#include "tests/fuzz/documents.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size,
                   [](std::string_view bytes) { fuzz::check_document(bytes, text::Markup::kMarkdown); });
}
