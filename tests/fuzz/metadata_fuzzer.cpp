#include "corpus/metadata.h"
#include "corpus/timed/timed_text.h"
#include "io/text_file.h"
#include "tests/fuzz/harness.h"
#include "text/unicode.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size, [](std::string_view bytes) {
    const std::string decoded = io::decode_text(bytes, "metadata");
    if (const auto timed = corpus::parse_timed_text(decoded, "talk.srt", "talk.wav")) {
      for (const corpus::Row& row : timed->rows)
        fuzz::require(row.start_seconds >= 0, "every cue has a time");
      return;
    }
    const auto files = text::split(decoded, '~');  // Four parts are a Kaldi folder.
    const corpus::Manifest manifest =
        files.size() == 4 ? corpus::parse_kaldi({std::string(files[0]), std::string(files[1]),
                                                 std::string(files[2]), std::string(files[3])},
                                                "kaldi")
                          : corpus::parse_metadata(decoded, "metadata");
    for (const corpus::Row& row : manifest.rows) fuzz::require(row.line >= 1, "every row has a line");
  });
}
