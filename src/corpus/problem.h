#pragma once

#include <filesystem>
#include <string>

namespace tacodca::corpus {

enum class Severity {
  kWarning,   ///< Worth a look; nothing is left out.
  kUnusable,  ///< The row is left out.
};

struct Problem {
  Severity severity = Severity::kWarning;
  std::filesystem::path file;
  long line = 0;  ///< From 1; 0 when the problem concerns the whole file.
  std::string message;
  std::string kind;     ///< A fixed word for scripts, such as "missing_audio". docs/data.md lists them.
  std::string speaker;  ///< The row's speaker, where it is known.
};

}  // namespace tacodca::corpus
