#pragma once

#include "attention/mechanism.h"
#include "ops/ragged.h"

namespace tacodca::model {

/// The stretch of each text that attention looks at in synthesis. It slides along with the reading, so a step
/// costs the same in a text of any length.
class AttentionWindow {
 public:
  /// encoded: [text.rows(), width]. Texts of up to `tokens` tokens are seen whole.
  AttentionWindow(Tensor encoded, ops::Ragged text, std::int64_t tokens);

  /// The utterance of each row.
  const std::vector<std::int64_t>& utterances() const { return utterances_; }
  std::int64_t first_token(std::int64_t row) const { return first_tokens_[row]; }
  const attention::Memory& memory() const { return memory_; }

  /// Moves the rows whose strongest token has passed the middle, and their part of `state` with them.
  void follow(const attention::Mechanism& mechanism, const attention::State& state);
  /// Whether follow() would move any, given the alignments on the host.
  bool would_move(const Tensor& alignments) const;
  /// Goes on with these rows only, which are in rising order.
  void keep(const std::vector<std::int64_t>& rows);

 private:
  void fill(std::int64_t row);
  std::int64_t shift_for(std::int64_t row, const float* alignment) const;

  Tensor encoded_;
  ops::Ragged text_;
  std::vector<std::int64_t> utterances_;
  std::vector<std::int64_t> first_tokens_;
  attention::Memory memory_;
};

}  // namespace tacodca::model
