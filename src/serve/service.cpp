#include "serve/service.h"

#include <fmt/format.h>

#include "serve/http_error.h"
#include "serve/json.h"
#include "text/unicode.h"

namespace tacodca::serve {
namespace {

constexpr text::SpeechOptions kLeaveOutUnknown{.drop_unknown = true};
constexpr double kSilenceSeconds = 0.25;

synth::SpeakOptions options_for(const Voice& voice, synth::SpeakOptions options) {
  if (options.semitones != 0 && !voice.model.synthesizer.vocoder().has_pitch())
    refuse_field("pitch", "0 for this voice, since only a voice's own vocoder can change it");
  options.speaker = voice.speaker;
  return options;
}

}  // namespace

Job::Job(Service& service, const Voice& voice, text::Markup markup, synth::SpeakOptions options, bool eager)
    : service_(service),
      synthesizer_(voice.model.synthesizer),
      markup_(markup),
      stream_(
          service.scheduler, synthesizer_, options_for(voice, std::move(options)), [this] { ready_.raise(); },
          eager) {}

void Job::count(std::string_view text) {
  for (int taken = service_.requests; !has_place_ && !text::trim(text).empty();) {
    if (taken >= service_.options.limits.requests) {
      throw HttpError(
          429, "too_many_requests",
          fmt::format("the server is speaking {} texts already; try again, or raise --max-requests", taken));
    }
    has_place_ = service_.requests.compare_exchange_weak(taken, taken + 1);
  }
  characters_ += std::ssize(text::to_utf32(text));
  const int limit = service_.options.limits.characters;
  if (characters_ <= limit) return;
  characters_ = limit;  // What was taken before may still be finished.
  throw HttpError(
      400, "string_above_max_length",
      fmt::format("the text is over {} characters; send it in parts, or raise --max-characters", limit),
      "input");
}

void Job::say(std::vector<text::Sentence> sentences) {
  has_sound_ = has_sound_ || !sentences.empty();
  stream_.say(std::move(sentences));
}

void Job::add(std::string_view more) {
  count(more);
  if (markup_ != text::Markup::kText) {
    document_ += more;
    return;
  }
  if (!live_) live_.emplace(synthesizer_.frontend(), kLeaveOutUnknown);
  say(live_->add(more, /*will_flush=*/true));
}

void Job::flush() {
  if (live_) say(live_->flush());
}

void Job::finish(std::string_view rest) {
  count(rest);
  const text::DocumentOptions options{markup_, "input", kLeaveOutUnknown, synthesizer_.speakers(),
                                      /*may_be_silent=*/true};
  say(live_ ? live_->finish(rest)
            : text::prepare_document(synthesizer_.frontend(), document_.append(rest), options).sentences);
  if (!has_sound_) say({{.break_seconds = kSilenceSeconds}});
  stream_.close();
}

synth::ScheduledStream::Taken Job::take() {
  ready_.lower();
  return stream_.take();
}

}  // namespace tacodca::serve
