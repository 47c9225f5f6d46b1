#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "serve/descriptor.h"
#include "serve/voices.h"
#include "synth/scheduler.h"
#include "text/documents/live_text.h"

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

/// Speaks one request's text. From its first visible character it holds one of the limited places. A client
/// cannot rewrite what a chatbot or a user wrote, so what the voice cannot say is left out, and a text with
/// nothing to say is a moment of silence.
class Job {
 public:
  /// `options` need not name the speaker. A job that is not `eager` has a later first sound and an earlier
  /// last one. Throws HttpError for a pitch that the voice cannot take.
  Job(Service& service, const Voice& voice, text::Markup markup, synth::SpeakOptions options,
      bool eager = true);
  ~Job() { service_.requests -= has_place_ ? 1 : 0; }

  /// Takes more of a text that is still being written. Plain text is spoken sentence by sentence, and markup
  /// once it is whole. Throws HttpError if the text is too long or there is no place.
  void add(std::string_view more);
  /// Speaks a sentence that looks finished, when the writer has paused.
  void flush();
  /// Takes the last of the text, or all of it. Throws as add() does, and io::InputError for bad markup.
  void finish(std::string_view rest);

  bool has_text() const { return has_place_; }
  int sample_rate() const { return synthesizer_.settings().sample_rate; }

  /// Raised while take() has something.
  const Flag& ready() const { return ready_; }
  synth::ScheduledStream::Taken take();

 private:
  void count(std::string_view text);
  void say(std::vector<text::Sentence> sentences);

  Service& service_;
  const synth::Synthesizer& synthesizer_;
  const text::Markup markup_;
  bool has_place_ = false;
  std::int64_t characters_ = 0;
  std::optional<text::LiveText> live_;
  std::string document_;  // The markup that has come so far.
  bool has_sound_ = false;
  Flag ready_;
  synth::ScheduledStream stream_;
};

}  // namespace tacodca::serve
