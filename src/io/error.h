#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace tacodca::io {

/// Bad usage or input. The program prints any std::invalid_argument on one line and exits with status 2.
class InputError : public std::invalid_argument {
 public:
  explicit InputError(const std::string& message) : std::invalid_argument(message) {}
  InputError(const std::filesystem::path& file, const std::string& message)
      : std::invalid_argument(file.string() + ": " + message) {}
  InputError(const std::filesystem::path& file, long line, const std::string& message)
      : std::invalid_argument(file.string() + ":" + std::to_string(line) + ": " + message) {}
};

}  // namespace tacodca::io
