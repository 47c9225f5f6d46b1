#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/documents/document.h"
#include "text/sentence_feed.h"

namespace tacodca::text {

/// Prepares a text while it is still being written. Each call returns the sentences that have become whole.
/// One odd word must not end the speech, so what the voice cannot say is left out, and refused only by
/// check().
class LiveText {
 public:
  /// `frontend` must outlive it.
  LiveText(const Frontend& frontend, const SpeechOptions& options);

  /// Takes UTF-8 that may end inside a word, as a language model's tokens do.
  std::vector<Sentence> add(std::string_view more);
  /// For when the writer has paused: a sentence that looks finished is given out before the next has begun.
  std::vector<Sentence> flush();
  /// Takes the last of the text.
  std::vector<Sentence> finish(std::string_view more = {});

  /// Throws io::InputError if a word was spoilt, unless the options allow that, or there was nothing to say.
  void check() const;
  const std::vector<UnknownSymbol>& dropped() const { return dropped_; }

 private:
  std::vector<Sentence> prepare(const std::vector<Piece>& pieces);

  const Frontend& frontend_;
  bool drop_unknown_;
  SentenceFeed sentences_;
  std::string word_;  // The last, which may go on.
  std::vector<UnknownSymbol> dropped_;
  bool has_speech_ = false;
};

}  // namespace tacodca::text
