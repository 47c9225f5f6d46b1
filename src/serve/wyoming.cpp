#include "serve/wyoming.h"

#include "audio/wave.h"
#include "io/console.h"
#include "serve/listings.h"
#include "serve/speech_request.h"
#include "serve/wyoming_event.h"
#include "text/unicode.h"

namespace tacodca::serve {
namespace {

using Woken = Connection::Woken;

/// After so long with no more text, a sentence that looks finished is spoken.
constexpr std::chrono::milliseconds kWriterPause{400};
constexpr std::size_t kSamplesPerChunk = 2048;

std::string error_event(const HttpError& error) {
  return encode_event({"error", {{"text", error.what()}, {"code", error.code}}});
}

Json sound_format(int sample_rate) { return {{"rate", sample_rate}, {"width", 2}, {"channels", 1}}; }

/// One client. Its requests are answered in turn, each with one audio-start and one audio-stop.
class WyomingSession {
 public:
  WyomingSession(Service& service, Connection& connection)
      : service_(service), connection_(connection), events_(service.options.limits.body_bytes()) {}

  void run() {
    try {
      while (connection_.is_open() && step()) continue;
    } catch (const HttpError& error) {  // The framing is lost, or the client has fallen silent.
      fail(error);
    }
  }

 private:
  /// From a request's first event to its audio-stop.
  struct Answer {
    explicit Answer(bool in_chunks) : streamed(in_chunks) {}

    bool streamed;
    std::optional<Job> job;
    bool text_ended = false;
    bool flushed = true;
    bool sound_started = false;
  };

  /// False when the session is over.
  bool step() {
    const bool listening = !answer_ || !answer_->text_ended;
    if (const std::optional<Event> event = listening ? events_.next() : std::nullopt) {
      guarded([&] { handle(*event); });
      return true;
    }
    switch (wait()) {
      case Woken::kFlag:
        guarded([&] { send_sound(); });
        return true;
      case Woken::kInput: {
        const std::string bytes = connection_.receive();
        events_.add(bytes);
        return !bytes.empty();
      }
      case Woken::kDeadline:
        if (!answer_) return false;
        if (answer_->flushed)
          throw HttpError(408, "timeout", "the text stopped coming; end it with synthesize-stop");
        answer_->flushed = true;
        guarded([&] { answer_->job->flush(); });
        return true;
      default:
        return false;
    }
  }

  Woken wait() {
    if (!answer_) return connection_.wait({.stop = true, .input = true, .deadline = active_ + kIdleTimeout});
    const Flag* sound = &answer_->job->ready();
    if (answer_->text_ended) return connection_.wait({.flag = sound});
    return connection_.wait({.stop = !answer_->job->has_text(),
                             .flag = sound,
                             .input = true,
                             .deadline = active_ + (answer_->flushed ? kIdleTimeout : kWriterPause)});
  }

  /// Events of other kinds are ignored, as the protocol asks.
  void handle(const Event& event) {
    if (!answer_) active_ = Clock::now();  // In a request only text counts, or pings would keep its place.
    if (event.type == "describe") {
      send({"info", wyoming_info(service_.voices)});
    } else if (event.type == "ping") {
      send({"pong", event.data});
    } else if (event.type == "synthesize" &&
               !in_stream_) {  // In a stream it repeats the text, for old servers.
      begin(event.data, /*streamed=*/false);
      end_text(required_string(event.data, "text"));
    } else if (event.type == "synthesize-start") {
      if (answer_)
        fail({400, "invalid_event", "a text was begun inside another; end each with synthesize-stop"});
      in_stream_ = true;
      begin(event.data, /*streamed=*/true);
    } else if (event.type == "synthesize-chunk" || event.type == "synthesize-stop") {
      continue_stream(event);
    }
  }

  void continue_stream(const Event& event) {
    const bool stops = event.type == "synthesize-stop";
    if (!std::exchange(in_stream_, !stops)) {
      answer_.emplace(/*in_chunks=*/true);
      throw HttpError(400, "invalid_event", "send synthesize-start before " + event.type);
    }
    if (!answer_) return;  // It has been refused already.
    if (stops) return end_text("");
    const std::string more = required_string(event.data, "text");
    try {
      answer_->job->add(more);
    } catch (const HttpError& error) {
      if (!answer_->sound_started) throw;
      report(error);
      return end_text("");  // What came within the limit is still spoken.
    }
    if (!text::trim(more).empty()) active_ = Clock::now();
    answer_->flushed = false;
  }

  void begin(const Json& data, bool streamed) {
    Answer& answer = answer_.emplace(streamed);
    const Json* wish = find_field(data, "voice");
    if (wish != nullptr && !wish->is_object()) refuse_field("voice", "an object, such as {\"name\": \"en\"}");
    const auto part = [&](const char* key) {
      return wish != nullptr ? string_field(*wish, key).value_or("") : "";
    };
    answer.job.emplace(service_, service_.voices.by_language(part("language"), part("name"), part("speaker")),
                       markup_field(data), synth::SpeakOptions{.timed = false});
  }

  void end_text(std::string_view rest) {
    answer_->job->finish(rest);
    answer_->text_ended = true;
  }

  void send_sound() {
    const auto [chunks, ended] = answer_->job->take();
    start_sound();
    std::string events;
    for (const synth::Chunk& chunk : chunks) {
      for (std::span rest(chunk.samples); !rest.empty();) {
        const auto some = rest.first(std::min(kSamplesPerChunk, rest.size()));
        events +=
            encode_event({"audio-chunk", sound_format(answer_->job->sample_rate()), audio::encode_pcm(some)});
        rest = rest.subspan(some.size());
      }
    }
    // The time spent waiting for the client to read is not a pause in its writing.
    const Clock::time_point began = Clock::now();
    connection_.send(events);
    active_ += Clock::now() - began;
    if (ended) end_answer();
  }

  void start_sound() {
    if (std::exchange(answer_->sound_started, true)) return;
    const int default_rate = service_.voices.models().front().synthesizer.settings().sample_rate;
    send({"audio-start", sound_format(answer_->job ? answer_->job->sample_rate() : default_rate)});
  }

  void end_answer() {
    start_sound();
    const bool streamed = answer_->streamed;
    answer_.reset();
    send({"audio-stop"});
    if (streamed) send({"synthesize-stopped"});
    active_ = Clock::now();
  }

  /// Home Assistant raises on an error event, which would cut off the sound that it is playing.
  void report(const HttpError& error) {
    if (answer_ && answer_->sound_started)
      return io::log("warning: a text was cut short: {}\n", error.what());
    connection_.send(error_event(error));
  }

  /// Some clients ignore an error event, so the answer is also ended as any other.
  void fail(const HttpError& error) {
    report(error);
    if (answer_) end_answer();
  }

  /// A request that fails does not end the session.
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const std::exception&) {
      fail(current_error());
    }
  }

  void send(const Event& event) { connection_.send(encode_event(event)); }

  Service& service_;
  Connection& connection_;
  EventReader events_;
  std::optional<Answer> answer_;
  bool in_stream_ = false;  // From synthesize-start to synthesize-stop, even once it is refused.
  Clock::time_point active_ = Clock::now();
};

}  // namespace

Endpoint wyoming_endpoint(Port port, Service& service) {
  return {std::move(port), [&service](Connection& connection) { WyomingSession(service, connection).run(); },
          error_event};
}

}  // namespace tacodca::serve
