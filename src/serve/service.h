#pragma once

#include <atomic>
#include <string_view>

#include "serve/descriptor.h"
#include "serve/voices.h"
#include "synth/scheduler.h"

namespace tacodca::serve {

/// What both protocols share.
struct Service {
  explicit Service(const Options& given)
      : options(given), voices(given), scheduler(given.workers, given.generate.device) {}

  const Options options;
  const Voices voices;
  synth::Scheduler scheduler;
  std::atomic<int> requests = 0;
};

/// A request that has been let in. It holds one of the limited places until it is destroyed.
class Job {
 public:
  /// Throws Refusal if there is no place.
  Job(Service& service, const Voice& voice, double rate = 1, std::uint64_t seed = synth::SpeakOptions().seed,
      bool timed = false);

  /// Counts more of its text, before any work is done on it. Throws Refusal past the limit.
  void count(std::string_view text);

  const text::Frontend& frontend() const { return voice_.model.synthesizer.frontend(); }
  const text::SpeechOptions& text_options() const { return options_.text; }
  int sample_rate() const { return voice_.model.synthesizer.settings().sample_rate; }
  synth::ScheduledStream& stream() { return stream_; }

  /// Raised while take() has something.
  const Flag& ready() const { return ready_; }
  synth::ScheduledStream::Taken take();

 private:
  class Place {
   public:
    explicit Place(Service& service);
    ~Place() { --taken_; }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

   private:
    std::atomic<int>& taken_;
  };

  Place place_;
  const Voice& voice_;
  const int most_characters_;
  std::int64_t characters_ = 0;
  synth::SpeakOptions options_;
  Flag ready_;
  synth::ScheduledStream stream_;
};

}  // namespace tacodca::serve
