#pragma once

// Wyoming's framing: a line of JSON, then `data_length` bytes of more JSON data, then `payload_length` bytes.

#include <optional>
#include <string>
#include <string_view>

#include "serve/json.h"

namespace tacodca::serve {

struct Event {
  std::string type;
  Json data = Json::object();
  std::string payload;
};

std::string encode_event(const Event& event);

/// Cuts bytes into events, in whatever portions they come.
class EventReader {
 public:
  /// `most_bytes` is for an event's three parts together.
  explicit EventReader(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  void add(std::string_view bytes) { held_ += bytes; }
  /// Nothing until an event is whole. Throws Refusal as soon as it cannot become one, and is then of no more
  /// use.
  std::optional<Event> next();

 private:
  struct Header {
    Event event;
    std::size_t data_bytes;
    std::size_t payload_bytes;
  };
  std::optional<Header> read_header();
  void require_fit(std::size_t bytes) const;

  std::size_t most_bytes_;
  std::string held_;
  std::size_t searched_ = 0;  // Of held_, for the line's end.
  std::optional<Header> header_;
};

}  // namespace tacodca::serve
