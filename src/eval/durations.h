#pragma once

#include "audio/settings.h"
#include "eval/teacher_forced.h"

namespace tacodca::eval {

/// When each token of a clip is spoken, in frames of its trimmed mel.
struct TokenTimes {
  std::vector<double> end_frames;
  double start_frame = 0;  ///< Where the first token begins. Silence comes before it, and after the last end.
};

std::vector<std::string> token_names(const data::Utterance& clip, const text::SymbolTable& symbols);

/// A clip's token times in the forms that `align` writes.
class Durations {
 public:
  /// The clip must outlive it.
  Durations(const data::Utterance& clip, const text::SymbolTable& symbols, TokenTimes times);

  const std::vector<std::string>& tokens() const { return tokens_; }
  /// Whole frames for each token. The first and last include the silence beside them, so that they add up to
  /// the trimmed clip's.
  std::vector<int> frames() const;
  /// A Praat TextGrid, whose times are seconds of the untrimmed clip.
  std::string textgrid(const audio::MelSettings& settings) const;

 private:
  const data::Utterance& clip_;
  std::vector<std::string> tokens_;
  TokenTimes times_;
};

}  // namespace tacodca::eval
