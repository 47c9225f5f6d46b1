#pragma once

#include <functional>
#include <span>

#include "synth/generate.h"
#include "synth/stop_rule.h"

namespace tacodca::synth {

/// A batch that is being decoded. It can be put aside between steps, and taken up on another thread.
class Decoding {
 public:
  /// Encodes the texts. `generator` must outlive it, and `batch` need not.
  Decoding(const Generator& generator, data::Batch batch);

  /// The utterances that have not ended.
  const std::vector<std::int64_t>& running() const { return run_.window().utterances(); }

  /// frames: [r, bands], normalised and before the postnet.
  using FrameSink = std::function<void(std::size_t utterance, std::span<const float> frames, bool ended)>;
  /// One decoder step of each running utterance.
  void step(const FrameSink& sink);
  /// Gives up on the utterances that `unwanted` picks.
  void drop_if(const std::function<bool(std::size_t utterance)>& unwanted);

  /// All of an ended utterance's result but its mel. It can be taken once.
  Generated take(std::size_t utterance);

 private:
  struct Row {
    double tokens_per_step;
    std::int64_t step_limit;
    StopRule stop_rule;
    Generated result;
  };

  /// Moves a row on if it has rested too long. Returns whether it is to end instead.
  bool ends_by_stalling(std::int64_t row, std::span<const float> frames);

  model::AutoregressiveDecoder run_;
  double frames_per_second_;
  std::vector<Row> utterances_;
};

}  // namespace tacodca::synth
