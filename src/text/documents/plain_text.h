#pragma once

#include <string>
#include <string_view>

#include "text/frontend.h"

namespace tacodca::text {

/// Rewrites plain text as a chat window would show it, so that a chatbot's reply reads well and prose is
/// unharmed. A link becomes its words and a character reference its character; bullets and the marks of
/// headings and bold type go; braces that hold no phones become parentheses. A vertical tab is put where a
/// line end ends a sentence. Line numbers stay as they were.
class PlainText {
 public:
  /// `frontend` must outlive it.
  explicit PlainText(const Frontend& frontend) : frontend_(&frontend) {}

  /// Returns the text that is now settled. The result does not depend on where the words arrive cut apart.
  std::string add(std::string_view more, bool last = false);

 private:
  // Each of these returns how many characters it has used, or npos if that depends on text still to come.
  std::size_t read_line_start(std::u32string_view rest, bool may_grow);
  std::size_t read_inline(std::u32string_view rest, bool may_grow);

  void put(std::u32string_view text);
  void end_line();

  const Frontend* frontend_;
  std::u32string held_;
  std::u32string settled_;
  std::u32string line_;  // Only the end of a long line is kept.
  std::u32string previous_line_;
  bool in_list_ = false;
  bool in_heading_ = false;
};

}  // namespace tacodca::text
