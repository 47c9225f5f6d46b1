#include "tests/fuzz/harness.h"
#include "text/resolve.h"
#include "text/sentence_feed.h"
#include "text/unicode.h"
#include "text/words.h"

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
    for (const text::TextSettings& settings :
         {text::TextSettings{.input = "flite"}, {.language = "de"}, {.language = "ru"}}) {
      for (const std::string& token : text::Frontend(settings).clean(bytes).tokens)
        fuzz::require(!token.empty(), "no token is padding");
    }
    english.set_symbols(text::SymbolTable({"a", "e", " ", "."}));
    const text::SpeechOptions options{.drop_unknown = true, .max_piece_length = 1 + bytes.size() % 64};
    for (const text::SpeechPiece& piece : text::prepare_speech(english, bytes, options).pieces) {
      fuzz::require(!piece.ids.empty() && piece.ids.size() == piece.tokens.size(), "each token has an id");
      int reached = 0;
      for (const text::Word& word : text::find_words(english, piece)) {
        fuzz::require(word.first_token >= reached && word.end_token <= std::ssize(piece.ids),
                      "words are in order");
        reached = word.end_token;
      }
    }
    text::SentenceFeed feed(options.max_piece_length);
    for (const std::string_view line : text::split(bytes, '\n')) feed.add(std::string(line) + '\n');
  });
}
