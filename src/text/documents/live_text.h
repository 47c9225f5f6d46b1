#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/documents/document.h"
#include "text/documents/plain_text.h"
#include "text/sentence_feed.h"

namespace tacodca::text {

/// Prepares a plain text while it is still being written. Each call returns the sentences that have become
/// whole. One odd word must not end the speech, so what the voice cannot say is left out, and refused only by
/// check().
class LiveText {
 public:
  /// `frontend` must outlive it.
  LiveText(const Frontend& frontend, const SpeechOptions& options);

  /// Takes UTF-8 that may end inside a word, as a language model's tokens do. For a caller that `will_flush`,
  /// a sentence waits past its line end, since what comes next decides its pause.
  std::vector<Sentence> add(std::string_view more, bool will_flush = false);
  /// For when the writer has paused: a sentence that looks finished is given out before the next has begun.
  std::vector<Sentence> flush();
  /// Takes the last of the text.
  std::vector<Sentence> finish(std::string_view more = {});

  /// Throws io::InputError if a word lost a letter and the options forbid that, or if nothing was said.
  void check() const;
  const std::vector<UnknownSymbol>& dropped() const { return dropped_; }

 private:
  std::string take_word();
  std::vector<Sentence> prepare(const std::vector<Piece>& pieces);

  const Frontend& frontend_;
  bool drop_unknown_;
  PlainText plain_;
  SentenceFeed sentences_;
  std::string word_;       // The last word, which may go on.
  std::size_t given_ = 0;  // How many of its bytes flush() has already passed on.
  std::vector<UnknownSymbol> dropped_;
  bool has_speech_ = false;
};

}  // namespace tacodca::text
