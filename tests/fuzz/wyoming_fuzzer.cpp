#include <vector>

#include "serve/wyoming_event.h"
#include "tests/fuzz/harness.h"

namespace {

/// Each event written out again, and then the refusal if there is one.
std::vector<std::string> events_in(std::string_view bytes, std::size_t portion, std::size_t max_bytes) {
  using namespace tacodca;
  std::vector<std::string> events;
  serve::EventReader reader(max_bytes);
  try {
    for (std::size_t first = 0; first < bytes.size(); first += portion) {
      reader.add(bytes.substr(first, portion));
      while (const auto event = reader.next()) {
        fuzz::require(event->data.is_object() && event->payload.size() <= max_bytes,
                      "an event is within the limit");
        events.push_back(serve::encode_event(*event));
      }
    }
  } catch (const std::invalid_argument& refusal) {
    events.emplace_back(refusal.what());
  }
  return events;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size, [](std::string_view bytes) {
    constexpr std::size_t kMaxBytes = 1024;
    const std::vector<std::string> events = events_in(bytes, bytes.size(), kMaxBytes);
    fuzz::require(events == events_in(bytes, 1 + bytes.size() % 7, kMaxBytes), "portions change nothing");
    for (const std::string& event : events) {
      if (event.starts_with('{'))
        fuzz::require(events_in(event, event.size(), event.size()) == std::vector{event},
                      "an event reads back");
    }
  });
}
