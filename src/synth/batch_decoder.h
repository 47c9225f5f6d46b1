#pragma once

#include <memory>
#include <optional>

#include "synth/decoding.h"
#include "synth/renderer.h"

namespace tacodca::synth {

/// A sentence on its way through a Stream.
struct Utterance {
  text::Sentence sentence;
  bool last = false;  ///< Whether its text ends with it.
  data::Example example;
  double expected_frames = 0;       ///< The frames still to be rendered, estimated from the speaker's pace.
  bool begun = false;               ///< Whether a batch has taken it.
  audio::Spectrogram decoded;       ///< Frames that wait to be rendered.
  std::optional<Generated> result;  ///< Set with its last decoded frame.
  std::unique_ptr<Renderer> renderer;
};

/// Decodes utterances together, of one stream or of several. One that has been destroyed leaves the batch.
class BatchDecoder {
 public:
  /// `generator` must outlive it.
  BatchDecoder(const Generator& generator, std::span<const std::shared_ptr<Utterance>> utterances);

  /// Decodes just over so many frames of each. It touches no utterance, so it needs no lock.
  void decode(int frames);
  /// Hands those frames to their utterances. Returns how many were cut off at the length limit.
  int deliver();

  /// The rows that had not ended at the last deliver().
  const std::vector<std::int64_t>& running() const { return running_; }

 private:
  struct Row {
    std::weak_ptr<Utterance> utterance;
    audio::Spectrogram frames;
    std::optional<Generated> result;
  };

  const Generator& generator_;
  std::vector<data::Example> examples_;
  std::vector<Row> rows_;
  std::vector<std::int64_t> running_;
  std::optional<Decoding> decoding_;  // Made by the first decode(), since that runs the encoder.
};

}  // namespace tacodca::synth
