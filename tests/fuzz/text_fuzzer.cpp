#include "tests/fuzz/harness.h"
#include "text/resolve.h"
#include "text/speech.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size, [](std::string_view bytes) {
    const std::vector<std::string> corpus{std::string(bytes)};
    text::Frontend english({.language = "en"});
    const text::Cleaned cleaned = english.clean(bytes);
    fuzz::require(bytes.find('{') != std::string_view::npos ||
                      cleaned.text.find_first_of("0123456789") == std::string::npos,
                  "English has no digit left outside phones");
    for (const char* kind : {"characters", "phones"}) {
      const text::Frontend frontend(text::resolve_settings({.input = kind}, corpus).settings);
      for (const std::string& token : frontend.clean(bytes).tokens)
        fuzz::require(!token.empty(), "no token is padding");
    }
    english.set_symbols(text::SymbolTable({"a", "e", " ", "."}));
    const text::SpeechOptions options{.drop_unknown = true, .max_piece_length = 1 + bytes.size() % 64};
    for (const text::SpeechPiece& piece : text::prepare_speech(english, bytes, options).pieces) {
      fuzz::require(!piece.ids.empty() && piece.ids.size() == piece.tokens.size(), "each token has an id");
    }
  });
}
