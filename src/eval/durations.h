#pragma once

#include "audio/settings.h"
#include "eval/teacher_forced.h"

namespace tacodca::eval {

/// When each token of a clip is spoken.
class Durations {
 public:
  /// The clip must outlive it.
  Durations(const data::Utterance& clip, const text::SymbolTable& symbols, const TeacherForced& forced);

  const std::vector<std::string>& tokens() const { return tokens_; }
  /// Whole frames for each token, which add up to the trimmed clip's.
  std::vector<int> frames() const;
  /// In seconds of the untrimmed clip.
  std::string textgrid(const audio::MelSettings& settings) const;

 private:
  const data::Utterance& clip_;
  std::vector<std::string> tokens_;
  std::vector<double> end_frames_;
};

}  // namespace tacodca::eval
