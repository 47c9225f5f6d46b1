#pragma once

#include <unistd.h>

#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "corpus/running_text.h"
#include "io/console.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"
#include "io/text_stream.h"
#include "text/documents/document.h"

namespace tacodca::cli {

/// The text that `synth` and `text` work on: from --text, --text-file or stdin.
class TextSource {
 public:
  std::vector<Option> options() {
    return {{"--text", &text_, "The text; without this or --text-file, stdin is read", "TEXT"},
            {"--text-file", &file_, "A file of text, Markdown, SSML, HTML or subtitles", "FILE"},
            encoding_option(encoding_),
            {"--format",
             &format_,
             "text, markdown or ssml (default: by the file's extension, or else text)",
             "FORMAT",
             false,
             {"text", "markdown", "ssml"}},
            {"--no-split", &no_split_, "Read the text in one pass instead of sentence by sentence"},
            {"--drop-unknown", &drop_unknown_,
             "Leave out letters that the voice cannot say instead of refusing"}};
  }

  text::SpeechOptions speech_options() const { return {.split = !no_split_, .drop_unknown = drop_unknown_}; }

  text::Markup markup() const {
    return format_.empty() ? text::markup_of(file_) : text::markup_named(format_);
  }
  /// For messages.
  std::string name() const { return !text_.empty() ? "--text" : is_stdin() ? "stdin" : file_; }

  /// Empty for --text.
  std::string file() const { return !text_.empty() ? "" : is_stdin() ? "/dev/stdin" : file_; }

  std::string read() const { return read_up_to(text::kMaxSpeechBytes); }
  /// Where each line is spoken alone, and the limit is on each.
  std::string read_lines() const { return read_up_to(io::kMaxTextFileBytes); }

  /// Stdin as it comes, and any other text at once.
  std::function<std::optional<std::string>()> feed() const {
    if (!text_.empty() || !is_stdin())
      return [whole = std::optional(read())]() mutable { return std::exchange(whole, std::nullopt); };
    return [this, stream = io::TextStream(STDIN_FILENO, "stdin", encoding_), is_first = true]() mutable {
      std::optional<std::string> text = stream.next();
      if (!std::exchange(is_first, false) || !text || !format_.empty()) return text;
      // A page or subtitles must be read to the end first.
      const bool waits = corpus::begins_as_page_or_subtitles(*text);
      for (std::optional<std::string> more; waits && (more = stream.next());)
        text::check_speech_size((*text += *more).size());
      return std::optional(words_of(std::move(*text)));
    };
  }

 private:
  bool is_stdin() const { return file_.empty() || file_ == "-"; }

  std::string read_up_to(std::size_t max_bytes) const {
    if (text_.size() + (file_.empty() ? 0 : 1) > 1)
      throw io::InputError("give one --text or one --text-file");
    if (!text_.empty())
      return io::decode_text(text_.front(), "--text", encoding_ == "auto" ? "UTF-8" : encoding_,
                             "--encoding");
    if (file_.empty() && isatty(STDIN_FILENO) != 0) {
      throw io::InputError("no text; give --text or --text-file, or pipe it in");
    }
    const std::string bytes = io::read_file_start(file(), max_bytes + 1);
    if (bytes.size() > max_bytes) text::check_speech_size(bytes.size());
    return words_of(io::decode_text(bytes, name(), encoding_, "--encoding"));
  }

  /// Unless --format says otherwise, a file's tags and times are not read aloud.
  std::string words_of(std::string text) const {
    if (!format_.empty() || markup() != text::Markup::kText) return text;
    if (std::optional<std::string> words = corpus::running_text(text, name())) return std::move(*words);
    if (text.starts_with("<speak") || text.starts_with("<?xml"))
      throw io::InputError(name(),
                           "begins as XML does; give --format ssml, or --format text to hear its tags");
    return text;
  }

  std::vector<std::string> text_;  // A list, to tell an empty text from none.
  std::string file_;
  std::string encoding_ = "auto";
  std::string format_;
  bool no_split_ = false;
  bool drop_unknown_ = false;
};

}  // namespace tacodca::cli
