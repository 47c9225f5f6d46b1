#pragma once

// Speaks for many listeners at once. All work is cut into short tasks, and the task whose listener would
// run dry first goes first: a new text overtakes long ones, and a listener who is far ahead waits.

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "synth/synthesizer.h"

namespace tacodca::synth {

struct Listening;

class Scheduler {
 public:
  /// Each worker is a thread, and works best with LibTorch on one thread. `device` is that of the voices.
  explicit Scheduler(int workers, const std::string& device = "cpu");
  ~Scheduler();

  struct Counts {
    std::int64_t batches = 0;    ///< Begun.
    std::int64_t sentences = 0;  ///< Begun, in those batches.
    std::int64_t decoding = 0;   ///< Sentences, now.
    std::int64_t cut_off = 0;    ///< Sentences that reached the length limit.
  };
  Counts counts() const;

 private:
  friend class SpeechStream;
  class Queue;

  std::unique_ptr<Queue> queue_;
};

/// What a stream has made since it was last asked.
struct Portion {
  std::vector<float> samples;
  std::vector<SpokenPiece>
      pieces;  ///< Whose sound is now whole. A pause is played only before another piece.
  bool ended = false;
};

/// One text that a Scheduler speaks. Its sound does not depend on what else is spoken, and is made only so
/// far ahead of take(). Destroying it frees its work.
class SpeechStream {
 public:
  /// The first three must outlive it, and the synthesizer and the vocoder the scheduler too. `on_ready` says
  /// that take() has something. It is called under the scheduler's lock, so it may only wake a thread.
  SpeechStream(Scheduler& scheduler, const Synthesizer& synthesizer, const Vocoder& vocoder,
               const SpeakOptions& options, std::function<void()> on_ready);
  ~SpeechStream();
  SpeechStream(const SpeechStream&) = delete;
  SpeechStream& operator=(const SpeechStream&) = delete;

  void say(text::Speech speech);
  /// Nothing more will be said.
  void close();

  /// Does not wait. Throws what the work threw.
  Portion take();
  /// The settings, r and rate of its pieces, with no piece.
  const Spoken& form() const;

 private:
  Scheduler::Queue& queue_;
  std::shared_ptr<Listening> listening_;
};

}  // namespace tacodca::synth
