#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/sentence_feed.h"
#include "text/speech.h"

namespace tacodca::synth {

/// Prepares a text while it is still being written. Each call returns the sentences that have become whole.
/// One odd word must not end the speech, so what the voice cannot say is left out, and refused only by
/// check().
class LiveText {
 public:
  /// `frontend` must outlive it.
  LiveText(const text::Frontend& frontend, const text::SpeechOptions& options);

  /// Takes UTF-8 that does not end inside a word.
  text::Speech add_words(std::string_view more);
  /// Takes UTF-8 that may, as a language model's tokens do.
  text::Speech add(std::string_view more);
  /// For when the writer has paused: a sentence that looks finished is given out before the next has begun.
  text::Speech flush();
  /// Takes the last of the text.
  text::Speech finish(std::string_view more = {});

  /// Throws io::InputError if a word was spoilt, unless the options allow that, or there was nothing to say.
  void check() const;
  const std::vector<text::UnknownSymbol>& dropped() const { return dropped_; }

 private:
  text::Speech prepare(const std::vector<text::Piece>& pieces);

  const text::Frontend& frontend_;
  bool drop_unknown_;
  text::SentenceFeed sentences_;
  std::string word_;  // The last, which may go on.
  std::vector<text::UnknownSymbol> dropped_;
  bool has_speech_ = false;
};

}  // namespace tacodca::synth
