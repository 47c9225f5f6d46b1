#include "cli/output.h"

#include "io/console.h"

namespace tacodca::cli {

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print_json(const Json& json) { io::print("{}", to_line(json)); }

void warn_of_unusable_rows(std::size_t count) {
  if (count > 0) io::log("warning: {} rows are left out; `tacodca check --model` lists them\n", count);
}

}  // namespace tacodca::cli
