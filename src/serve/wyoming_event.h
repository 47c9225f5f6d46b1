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

/// Cuts bytes into events, in whatever chunks they come.
class EventReader {
 public:
  /// `max_bytes` limits an event's three parts together.
  explicit EventReader(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void add(std::string_view bytes) { held_ += bytes; }
  /// Returns nothing until an event is whole. Throws HttpError as soon as the bytes cannot become one, and
  /// must not be used after that.
  std::optional<Event> next();

 private:
  struct Header {
    Event event;
    std::size_t data_bytes;
    std::size_t payload_bytes;
  };
  std::optional<Header> read_header();
  void require_fit(std::size_t bytes) const;

  std::size_t max_bytes_;
  std::string held_;
  std::size_t searched_ = 0;  // How much of held_ is known to have no line end.
  std::optional<Header> header_;
};

}  // namespace tacodca::serve
