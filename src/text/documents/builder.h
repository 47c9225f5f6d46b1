#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/documents/document.h"

namespace tacodca::text {

/// The limit on a document's elements: SSML's tags, or Markdown's paragraphs, cells, links and the like.
inline constexpr long kMaxMarkupElements = 200'000;

/// Takes a document's text and markup in order, and cuts each block into sentences as plain text is cut.
/// Markup inside a sentence does not cut it, but for a break or another speaker.
class DocumentBuilder {
 public:
  struct Style {
    Prosody prosody;
    std::string speaker;

    bool operator==(const Style&) const = default;
  };

  DocumentBuilder(std::string language, const SpeechOptions& options)
      : language_(std::move(language)), options_(options) {}

  /// The style of the text that is added from now on.
  Style style;

  /// Any run of white space is one space. Braces are signs here, and not phones. `line` is where it begins.
  void add_text(std::string_view text, long line);
  /// The same, but only the signs in `kept_signs` are spoken.
  void add_code(std::string_view text, long line, std::u32string_view kept_signs);
  /// Speaks `spoken`, which may have phones in braces, where the document has `written`.
  void add_reading(std::string_view spoken, std::string_view written, long line);
  void add_break(double seconds) { break_seconds_ += seconds; }
  void add_mark(std::string name) { marks_.push_back({std::move(name), 0, break_seconds_}); }
  /// Ends the sentence, with at least this pause.
  void end_block(Pause pause);

  /// The total length of the breaks since the last word.
  double break_seconds() const { return break_seconds_; }
  /// The last character of the block so far, or 0.
  char32_t last_character() const { return block_.empty() ? 0 : block_.back(); }
  bool has_text() const { return !sentences_.empty() || !block_.empty(); }

  /// Only `raw`, `line` and `pause` of each piece are set. The last has no text.
  std::vector<Sentence> finish();

 private:
  /// Where something changes in the block.
  struct Change {
    std::size_t offset = 0;
    Style style;
    std::optional<std::string> written;
    double break_seconds = 0;
    std::vector<Mark> marks;
  };

  template <class IsSilent>
  void add_words(std::string_view text, long line, const IsSilent& is_silent);
  void append(std::u32string_view text, long line, std::optional<std::string> written = {});
  void begin_visible(char32_t c, long line, std::optional<std::string>& written);
  void put(char32_t c, long line);
  void add_piece(const Piece& piece, std::size_t& offset, std::size_t& next_change);

  std::string language_;
  SpeechOptions options_;
  std::vector<Sentence> sentences_;
  std::u32string block_;
  std::vector<long> lines_;  // The line number of each character of the block.
  std::vector<Change> changes_;
  // These three are written with the next visible character.
  char32_t space_ = 0;
  double break_seconds_ = 0;
  std::vector<Mark> marks_;
};

}  // namespace tacodca::text
