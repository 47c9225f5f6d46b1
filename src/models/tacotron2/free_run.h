#pragma once

#include "attention/steppers.h"
#include "models/attention_window.h"
#include "models/tacotron2/decoder.h"

namespace tacodca::model {

/// A copy of a decoder's weights, laid out for taking one step at a time.
class PackedDecoder {
 public:
  /// On a GPU the path must be the reference.
  PackedDecoder(const Decoder& decoder, int r, attention::ProductChoice product);

  /// Attention by content has no use for a band.
  bool sees_whole_text() const { return location_.has_value(); }

 private:
  friend class FreeRun;

  static attention::LinearStepper output_layer(const Decoder& decoder, int r,
                                               attention::ProductChoice product);

  int bands_;
  std::array<Dropout, 2> prenet_dropout_;
  std::array<attention::LinearStepper, 2> prenet_;
  attention::LstmStepper attention_lstm_;
  std::optional<attention::DcaStepper> dca_;  // One of these two.
  std::optional<attention::LocationWeights> location_;
  attention::LstmStepper decoder_lstm_;
  attention::LinearStepper output_;  // The frames, then the stop logit.
};

/// A decoder that is fed its own frames, one step at a time, for a batch that shrinks as utterances end.
class FreeRun {
 public:
  FreeRun(const PackedDecoder& decoder, Band band, Pass pass);

  /// On the host, with a row for each of band().utterances().
  struct Step {
    Tensor frames;  ///< [rows, r * bands], normalised.
    Tensor stop_probabilities;
    Tensor alignments;  ///< [rows, tokens of the band]
  };
  Step advance();

  const Band& band() const { return band_; }
  /// Goes on with these rows only.
  void keep(const std::vector<std::int64_t>& rows);

  /// The layout of the coming step, for dropout.
  template <class Function>
  auto map_rows(const Function& function) const {
    std::vector<decltype(function(0, 0))> values;
    values.reserve(band_.utterances().size());
    for (const std::int64_t utterance : band_.utterances()) values.push_back(function(utterance, step_));
    return values;
  }

 private:
  Tensor context() const;
  /// Returns the alignments.
  Tensor attend(const Tensor& query);

  const PackedDecoder& decoder_;
  Band band_;
  Pass pass_;
  std::int64_t step_ = 0;
  Tensor last_frame_;
  attention::LstmState query_;
  std::variant<attention::DcaState, attention::LocationState> attention_;
  attention::LstmState hidden_;
};

}  // namespace tacodca::model
