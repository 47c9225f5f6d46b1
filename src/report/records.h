#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>

namespace tacodca::report {

using Json = nlohmann::json;

/// Visits each line of a log that is a JSON object with a "step". Bytes that are not UTF-8 become U+FFFD.
void for_each_record(const std::filesystem::path& log, const std::function<void(Json&)>& visit);

/// Those of the named fields that are numbers, booleans or text. Very long text is cut.
Json plain_fields(const Json& record, std::initializer_list<const char*> names);

/// The plain_fields() of the first `limit` items of a record's list. Empty if there is no such list.
Json plain_rows(const Json& record, const char* list, std::size_t limit,
                std::initializer_list<const char*> names);

/// A string's text, cut if it is very long. Empty for anything else.
std::string bounded_text(const Json& value);

}  // namespace tacodca::report
