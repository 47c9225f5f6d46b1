#include "io/text_file.h"
#include "tests/fuzz/harness.h"
#include "text/lexicon.h"
#include "text/tidy.h"
#include "text/unicode.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size, [](std::string_view bytes) {
    const std::string decoded = io::decode_text(bytes, "lexicon");
    const text::Lexicon lexicon(text::parse_lexicon(decoded, "lexicon"));
    using enum text::Lexicon::Pass;
    for (const auto pass : {kBeforeNormalizing, kAfterNormalizing}) {
      for (const text::Segment& segment : lexicon.apply(text::tidy(text::to_utf32(decoded)), pass))
        fuzz::require(!segment.is_phones || !segment.text.empty(), "no word is replaced by nothing");
    }
  });
}
