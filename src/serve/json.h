#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace tacodca::serve {

using Json = nlohmann::json;

/// Throws Refusal for anything but a JSON object within the limits. `what` names it in the message.
Json parse_object(std::string_view bytes, std::string_view what);

/// Null if the key is missing or null, which clients use alike.
const Json* find_field(const Json& object, const char* key);
/// Throws Refusal if it is there and no string.
std::optional<std::string> string_field(const Json& object, const char* key);
/// Throws Refusal also if it is missing.
std::string required_string(const Json& object, const char* key);

/// Throws Refusal: the field must be `wanted`.
[[noreturn]] void refuse_field(const char* key, std::string_view wanted);

/// One line, valid whatever bytes the strings hold.
std::string to_line(const Json& json);

}  // namespace tacodca::serve
