#include "config/stored.h"
#include "tests/fuzz/harness.h"
#include "text/frontend.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size, [](std::string_view bytes) {
    // The two JSON documents in a voice file.
    if (bytes.find("\"lexicon\"") == std::string_view::npos) {
      fuzz::require(!config::recipe_from_json(bytes).train.gradual.empty(), "a recipe has a stage");
      return;
    }
    const text::Frontend frontend = text::Frontend::from_json(bytes);
    if (frontend.settings().input == "espeak") return;
    for (const std::int32_t id : frontend.encode(frontend.clean("I read 2 books.").tokens).ids) {
      fuzz::require(id > text::kPaddingId && id < frontend.symbols().size(), "ids are inside the table");
    }
  });
}
