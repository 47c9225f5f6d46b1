#pragma once

#include <nlohmann/json.hpp>

namespace tacodca::cli {

using Json = nlohmann::ordered_json;

/// One line, valid whatever bytes the strings hold.
std::string to_line(const Json& json);
void print_json(const Json& json);

}  // namespace tacodca::cli
