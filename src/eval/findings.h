#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace tacodca::eval {

/// What a command found, in the forms that the program and the Python package hand on.
struct Findings {
  std::string text;             ///< For people.
  nlohmann::ordered_json json;  ///< What --json prints.
  bool passed = false;          ///< Otherwise the program's status is 1.
};

}  // namespace tacodca::eval
