#pragma once

#include <deque>

#include "synth/batch_decoder.h"

namespace tacodca::synth {

/// An eager stream's first chunk: half a second at the usual hop, of which the postnet and the vocoder hold
/// back a third.
inline constexpr int kFirstChunkFrames = 42;

/// How a stream's chunks are sized. In every case the sizes follow from the text alone, so its sound does not
/// depend on the load.
enum class Pace {
  kBulk,    ///< As SpeakOptions::chunk_seconds says.
  kEager,   ///< They begin small, to be quick, and double up to a few seconds, to be cheap.
  kSteady,  ///< A few seconds each: nobody waits for its first sound, but other streams wait for its turns.
};

/// The one way from sentences to chunks. Sentences are decoded in batches, each is rendered by itself, and
/// its chunks are then placed in time, after their pauses. It keeps nothing that it has given out.
class Stream {
 public:
  using Utterances = std::deque<std::shared_ptr<Utterance>>;

  /// Throws io::InputError for bad options.
  Stream(Synthesizer synthesizer, SpeakOptions options, Pace pace = Pace::kBulk);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Makes sentences ready for say(). After a `whole` text the times begin again. Throws io::InputError for a
  /// speaker that the voice lacks.
  Utterances prepare(std::vector<text::Sentence> sentences, bool whole) const;
  void say(Utterances utterances) { std::ranges::move(utterances, std::back_inserter(pending_)); }

  /// Does the work for the next chunk. Returns nothing once all that was said has been given out.
  std::optional<Chunk> next();

  const Synthesizer& synthesizer() const { return synthesizer_; }
  const SpeakOptions& options() const { return options_; }

  // The steps of next(), for a Scheduler that takes them itself and decodes several streams in one batch.

  /// The frames that make one chunk, and after render() the chunk.
  struct Part {
    std::shared_ptr<Utterance> utterance;
    bool first = false;  ///< Whether its sentence begins with it.
    audio::Spectrogram frames;
    std::optional<Generated> result;  ///< Set if its sentence ends with it.
    Chunk chunk;
  };

  /// Those that have frames still to be taken.
  const Utterances& pending() const { return pending_; }
  std::int64_t frames_taken() const { return frames_taken_; }
  int chunk_frames() const;
  bool can_take() const;
  Part take();
  /// The slow step. It reads nothing that the other steps write, so it needs no lock.
  void render(Part& part) const;
  /// Adds the silence and the times. Parts must come in the order in which they were taken.
  Chunk place(Part part);
  /// Drops the pending sentences, which then leave their batches.
  void clear() { pending_.clear(); }

 private:
  void decode_more();
  /// Rounded to whole decoder steps.
  int silence_frames(double seconds) const;
  void begin_sentence(const text::Sentence& sentence, Chunk& chunk);
  void end_sentence(const Utterance& utterance, Chunk& chunk);
  double seconds_at(double frame) const;

  Synthesizer synthesizer_;
  SpeakOptions options_;
  Pace pace_;
  Utterances pending_;
  std::optional<BatchDecoder> batch_;
  std::deque<Part> rendered_;
  std::int64_t frames_taken_ = 0;
  std::int64_t frames_placed_ = 0;   // Since the start of the text.
  std::int64_t sentence_start_ = 0;  // The first frame of the sentence that is being placed.
  int pause_frames_ = 0;             // Played only if another sentence follows.
};

}  // namespace tacodca::synth
