#include "serve/wyoming_event.h"

#include <fmt/format.h>

#include <utility>

#include "serve/http_error.h"

namespace tacodca::serve {

std::string encode_event(const Event& event) {
  const std::string data = event.data.empty() ? "" : to_line(event.data);
  Json header{{"type", event.type}};
  if (!data.empty()) header["data_length"] = data.size();
  if (!event.payload.empty()) header["payload_length"] = event.payload.size();
  return to_line(header) + '\n' + data + event.payload;
}

std::optional<Event> EventReader::next() {
  if (!header_) header_ = read_header();
  if (!header_ || held_.size() < header_->data_bytes + header_->payload_bytes) return std::nullopt;
  auto [event, data_bytes, payload_bytes] = *std::exchange(header_, std::nullopt);
  if (data_bytes > 0)
    event.data.update(parse_object(std::string_view(held_).substr(0, data_bytes), "an event's data"));
  event.payload = held_.substr(data_bytes, payload_bytes);
  held_.erase(0, data_bytes + payload_bytes);
  return std::move(event);
}

std::optional<EventReader::Header> EventReader::read_header() {
  const std::size_t end = held_.find('\n', searched_);
  if (end == std::string::npos) {
    require_fit(searched_ = held_.size());
    return std::nullopt;
  }
  require_fit(end);
  const Json line = parse_object(std::string_view(held_).substr(0, end), "a Wyoming event's first line");
  held_.erase(0, end + 1);
  searched_ = 0;

  const auto length = [&](const char* key) -> std::size_t {
    const Json* value = find_field(line, key);
    if (value == nullptr) return 0;
    if (!value->is_number_unsigned()) refuse_field(key, "a number of bytes");
    require_fit(value->get<std::size_t>());
    return value->get<std::size_t>();
  };
  Header header{{required_string(line, "type")}, length("data_length"), length("payload_length")};
  require_fit(end + header.data_bytes + header.payload_bytes);
  if (const Json* data = find_field(line, "data")) {
    if (!data->is_object()) refuse_field("data", "an object");
    header.event.data = *data;
  }
  return header;
}

void EventReader::require_fit(std::size_t bytes) const {
  if (bytes <= max_bytes_) return;
  throw HttpError(413, "request_too_large",
                  fmt::format("an event is over {} bytes; send the text in parts, or raise --max-characters",
                              max_bytes_));
}

}  // namespace tacodca::serve
