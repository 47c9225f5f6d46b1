#include "cli/output.h"

#include "io/console.h"

namespace tacodca::cli {

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print_json(const Json& json) { io::print("{}", to_line(json)); }

}  // namespace tacodca::cli
