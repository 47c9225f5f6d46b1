#pragma once

#include "attention/steppers.h"
#include "model/decoder.h"

namespace tacodca::model {

/// A decoder that is fed its own frames, one step at a time, for a batch that shrinks as utterances end.
class FreeRun {
 public:
  FreeRun(const Decoder& decoder, const Tensor& encoded, const Ragged& text, int r, Pass pass);

  /// A row for each of running().
  struct Step {
    Tensor frames;  ///< [rows, r * bands], normalised.
    Tensor stop_probabilities;
    Tensor alignments;  ///< [rows, most tokens]
  };
  Step advance();

  const std::vector<std::int64_t>& running() const { return running_; }
  /// Goes on with these rows only.
  void keep(const std::vector<std::int64_t>& rows);

  /// The layout of the coming step, for dropout.
  template <class Function>
  auto map_rows(const Function& function) const {
    std::vector<decltype(function(0, 0))> values;
    values.reserve(running_.size());
    for (const std::int64_t utterance : running_) values.push_back(function(utterance, step_));
    return values;
  }

 private:
  static attention::LinearStepper output_layer(const Decoder& decoder, int r, attention::Path path);

  const Decoder& decoder_;
  Pass pass_;
  std::array<attention::LinearStepper, 2> prenet_;
  attention::LstmStepper attention_lstm_;
  attention::DcaStepper dca_;
  attention::LstmStepper decoder_lstm_;
  attention::LinearStepper output_;  // The frames, then the stop logit.

  std::int64_t step_ = 0;
  std::vector<std::int64_t> running_;
  attention::Memory memory_;
  Tensor last_frame_;
  attention::LstmState query_;
  attention::DcaState attention_;
  attention::LstmState hidden_;
};

}  // namespace tacodca::model
