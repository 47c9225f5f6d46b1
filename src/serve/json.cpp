#include "serve/json.h"

#include <fmt/format.h>

#include "serve/http_error.h"
#include "serve/limits.h"

namespace tacodca::serve {

Json parse_object(std::string_view bytes, std::string_view what) {
  const auto invalid = [&](std::string_view fault) {
    return HttpError(400, "invalid_json", fmt::format("{} {}; send one JSON object, in UTF-8", what, fault));
  };
  int values = 0;
  const auto within_limits = [&](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMaxJsonDepth) throw invalid(fmt::format("nests over {} deep", kMaxJsonDepth));
    if (++values > kMaxJsonValues) throw invalid(fmt::format("has over {} parts", kMaxJsonValues));
    return true;
  };
  try {
    Json json = Json::parse(bytes, within_limits);
    if (!json.is_object()) throw invalid(fmt::format("is a JSON {}", json.type_name()));
    return json;
  } catch (const Json::parse_error& error) {
    throw invalid(fmt::format("is not valid JSON at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    throw invalid("has a number that is too large");
  }
}

const Json* find_field(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::optional<std::string> string_field(const Json& object, const char* key) {
  const Json* value = find_field(object, key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) refuse_field(key, "a string");
  return value->get<std::string>();
}

std::string required_string(const Json& object, const char* key) {
  std::optional<std::string> value = string_field(object, key);
  if (!value)
    throw HttpError(400, "missing_required_parameter", fmt::format("give \"{}\", a string", key), key);
  return std::move(*value);
}

void refuse_field(const char* key, std::string_view wanted) {
  throw HttpError(400, "invalid_value", fmt::format("\"{}\" must be {}", key, wanted), key);
}

std::string to_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace tacodca::serve
