#pragma once

#include <nlohmann/json.hpp>

namespace tacodca::cli {

using Json = nlohmann::ordered_json;

/// One line, valid whatever bytes the strings hold.
std::string to_line(const Json& json);
void print_json(const Json& json);

/// Says how many rows of the corpus were left out, if any were.
void warn_of_unusable_rows(std::size_t count);

}  // namespace tacodca::cli
