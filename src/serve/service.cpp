#include "serve/service.h"

#include <fmt/format.h>

#include "serve/refusal.h"
#include "text/unicode.h"

namespace tacodca::serve {

Job::Place::Place(Service& service) : taken_(service.requests) {
  const int most = service.options.limits.requests;
  for (int taken = taken_; taken < most;) {
    if (taken_.compare_exchange_weak(taken, taken + 1)) return;
  }
  throw Refusal(
      429, "too_many_requests",
      fmt::format("the server is speaking {} texts already; try again, or raise --max-requests", most));
}

Job::Job(Service& service, const Voice& voice, double rate, std::uint64_t seed, bool timed)
    : place_(service),
      voice_(voice),
      most_characters_(service.options.limits.characters),
      options_{.text = {.drop_unknown = service.options.drop_unknown},
               .seed = seed,
               .rate = rate,
               .speaker = voice.speaker,
               .timed = timed},
      stream_(service.scheduler, voice.model.synthesizer, options_, [this] { ready_.raise(); }) {}

void Job::count(std::string_view text) {
  characters_ += std::ssize(text::to_utf32(text));
  if (characters_ <= most_characters_) return;
  throw Refusal(400, "string_above_max_length",
                fmt::format("the text is over {} characters; send it in parts, or raise --max-characters",
                            most_characters_),
                "input");
}

synth::ScheduledStream::Taken Job::take() {
  ready_.lower();
  return stream_.take();
}

}  // namespace tacodca::serve
