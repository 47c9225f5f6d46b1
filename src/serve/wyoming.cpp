#include "serve/wyoming.h"

#include "audio/wave.h"
#include "serve/listings.h"
#include "serve/wyoming_event.h"
#include "text/documents/live_text.h"

namespace tacodca::serve {
namespace {

using Woken = Connection::Woken;

/// After so long with no more text, a sentence that looks finished is spoken.
constexpr std::chrono::milliseconds kWriterPause{400};
constexpr std::size_t kSamplesPerChunk = 2048;

std::string error_event(const Refusal& refusal) {
  return encode_event({"error", {{"text", refusal.what()}, {"code", refusal.code}}});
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
    } catch (const Refusal& refusal) {  // The framing is lost, or the client has fallen silent.
      fail(refusal);
    }
  }

 private:
  /// From a request's first event to its audio-stop.
  struct Answer {
    explicit Answer(bool in_chunks) : streamed(in_chunks) {}

    bool streamed;
    std::optional<Job> job;
    std::optional<text::LiveText> text;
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
          throw Refusal(408, "timeout", "the text stopped coming; end it with synthesize-stop");
        answer_->flushed = true;
        guarded([&] { answer_->job->stream().say(answer_->text->flush()); });
        return true;
      default:
        return false;
    }
  }

  Woken wait() {
    if (!answer_) return connection_.wait({.stop = true, .input = true, .deadline = active_ + kIdlePatience});
    const Flag* sound = &answer_->job->ready();
    if (answer_->text_ended) return connection_.wait({.flag = sound});
    if (answer_->flushed) return connection_.wait_patiently({.flag = sound, .input = true}, active_);
    return connection_.wait({.flag = sound, .input = true, .deadline = active_ + kWriterPause});
  }

  /// Events of other kinds are ignored, as the protocol asks.
  void handle(const Event& event) {
    active_ = Clock::now();
    if (event.type == "describe") {
      send({"info", wyoming_info(service_.voices)});
    } else if (event.type == "ping") {
      send({"pong", event.data});
    } else if (event.type == "synthesize" &&
               !in_stream_) {  // In a stream it repeats the text, for old servers.
      begin(event.data, /*streamed=*/false);
      end_text(counted_text(event.data));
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
      throw Refusal(400, "invalid_event", "send synthesize-start before " + event.type);
    }
    if (!answer_) return;  // It has been refused already.
    if (stops) return end_text("");
    answer_->job->stream().say(answer_->text->add(counted_text(event.data)));
    answer_->flushed = false;
  }

  void begin(const Json& data, bool streamed) {
    Answer& answer = answer_.emplace(streamed);
    if (string_field(data, "text_format").value_or("text") != "text")
      refuse_field("text_format", "text: the server reads no markup");
    const Json* wish = find_field(data, "voice");
    if (wish != nullptr && !wish->is_object()) refuse_field("voice", "an object, such as {\"name\": \"en\"}");
    const auto part = [&](const char* key) {
      return wish != nullptr ? string_field(*wish, key).value_or("") : "";
    };
    answer.job.emplace(service_,
                       service_.voices.by_language(part("language"), part("name"), part("speaker")));
    answer.text.emplace(answer.job->frontend(), answer.job->text_options());
  }

  std::string counted_text(const Json& data) {
    std::string text = required_string(data, "text");
    answer_->job->count(text);
    return text;
  }

  void end_text(std::string_view rest) {
    answer_->job->stream().say(answer_->text->finish(rest));
    answer_->job->stream().close();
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
    if (!ended) return;
    answer_->text->check();
    end_answer();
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

  /// Home Assistant ignores an error event, so the answer is also ended as any other.
  void fail(const Refusal& refusal) {
    connection_.send(error_event(refusal));
    if (answer_) end_answer();
  }

  /// A request that fails does not end the session.
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const std::exception&) {
      fail(current_refusal());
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
