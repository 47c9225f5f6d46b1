#pragma once

#include <unistd.h>

#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"
#include "io/text_stream.h"
#include "text/speech.h"

namespace tacodca::cli {

/// The text that `synth` and `text` work on: from --text, --text-file or stdin.
class TextSource {
 public:
  std::vector<Option> options() {
    return {{"--text", &text_, "The text; without this or --text-file, stdin is read", "TEXT"},
            {"--text-file", &file_, "A file of text, in UTF-8, UTF-16 or Windows-1252", "FILE"},
            {"--encoding", &encoding_, "The file's encoding, where it is another", "NAME"},
            {"--no-split", &no_split_, "Read the text in one pass instead of sentence by sentence"},
            {"--drop-unknown", &drop_unknown_, "Leave out symbols that the voice lacks instead of refusing"}};
  }

  text::SpeechOptions speech_options() const { return {.split = !no_split_, .drop_unknown = drop_unknown_}; }

  std::string read() const {
    if (text_.size() + (file_.empty() ? 0 : 1) > 1)
      throw io::InputError("give one --text or one --text-file");
    if (!text_.empty()) return io::decode_text(text_.front(), "--text");
    if (!file_.empty() && file_ != "-") return io::read_text_file(file_, encoding_);
    if (file_.empty() && isatty(STDIN_FILENO) != 0) {
      throw io::InputError("no text; give --text or --text-file, or pipe it in");
    }
    return io::decode_text(io::read_file("/dev/stdin", io::kMaxTextFileBytes), "stdin", encoding_);
  }

  /// Stdin as it comes, and any other text at once.
  std::function<std::optional<std::string>()> feed() const {
    if (text_.empty() && (file_.empty() || file_ == "-"))
      return [stream = io::TextStream(STDIN_FILENO, "stdin", encoding_)]() mutable { return stream.next(); };
    return [whole = std::optional(read())]() mutable { return std::exchange(whole, std::nullopt); };
  }

 private:
  std::vector<std::string> text_;  // A list, to tell an empty text from none.
  std::string file_;
  std::string encoding_ = "auto";
  bool no_split_ = false;
  bool drop_unknown_ = false;
};

}  // namespace tacodca::cli
