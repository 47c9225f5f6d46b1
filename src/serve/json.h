#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace tacodca::serve {

using Json = nlohmann::json;

/// Throws HttpError for anything but a JSON object within the limits. `what` names it in the message.
Json parse_object(std::string_view bytes, std::string_view what);

/// Null if the key is missing or null, which clients use alike.
const Json* find_field(const Json& object, const char* key);
/// Throws HttpError if the field is present and is not a string.
std::optional<std::string> string_field(const Json& object, const char* key);
/// Throws HttpError if the field is missing or is not a string.
std::string required_string(const Json& object, const char* key);

/// Throws HttpError: the field must be `wanted`.
[[noreturn]] void refuse_field(const char* key, std::string_view wanted);

/// Serialises to one line, which is valid JSON whatever bytes the strings hold.
std::string to_line(const Json& json);

}  // namespace tacodca::serve
