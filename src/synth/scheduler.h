#pragma once

// Advances many Streams at once. All work is cut into short tasks, and the task whose listener would run out
// of sound first goes first: a new text overtakes long ones, and a listener who is far ahead waits.

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "tacodca/synth.h"
#include "text/documents/document.h"

namespace tacodca::synth {

struct Listener;

class Scheduler {
 public:
  /// Each worker is a thread, and works best with LibTorch on one thread. `device` is that of the voices.
  explicit Scheduler(int workers, const std::string& device = "cpu");
  ~Scheduler();

  struct Counts {
    std::int64_t batches = 0;    ///< Batches begun.
    std::int64_t sentences = 0;  ///< Sentences begun, in those batches.
    std::int64_t decoding = 0;   ///< Sentences that are being decoded now.
    std::int64_t cut_off = 0;    ///< Sentences that reached the length limit.
  };
  Counts counts() const;

 private:
  friend class ScheduledStream;
  class Queue;

  std::unique_ptr<Queue> queue_;
};

/// One text in a Stream that a Scheduler advances. Its sound does not depend on what else is spoken, and is
/// made only a few seconds ahead of take(). Destroying it frees its work.
class ScheduledStream {
 public:
  /// `scheduler` must outlive it. `on_ready` says that take() has something. It is called under the
  /// scheduler's lock, so it may only wake a thread. Only an `eager` stream hurries its first sound.
  ScheduledStream(Scheduler& scheduler, const Synthesizer& synthesizer, const SpeakOptions& options,
                  std::function<void()> on_ready, bool eager = true);
  ~ScheduledStream();
  ScheduledStream(const ScheduledStream&) = delete;
  ScheduledStream& operator=(const ScheduledStream&) = delete;

  void say(std::vector<text::Sentence> sentences);
  /// Nothing more will be said.
  void close();

  struct Taken {
    std::vector<Chunk> chunks;
    bool ended = false;
  };
  /// What has been made since the last call. It does not wait, and throws what the work threw.
  Taken take();

 private:
  Scheduler::Queue& queue_;
  std::shared_ptr<Listener> listener_;
};

}  // namespace tacodca::synth
