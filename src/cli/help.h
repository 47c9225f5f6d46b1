#pragma once

// What --help prints, in 80 columns. Not every CLI11 wraps its own.

#include "cli/command.h"

namespace tacodca::cli {

std::string help_of(Command& command);
std::string help_of_program();

}  // namespace tacodca::cli
