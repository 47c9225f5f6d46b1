#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacodca::corpus {

/// How one corpus was understood.
struct CorpusSummary {
  std::filesystem::path path;
  std::string layout;
  std::string details;                  ///< Such as the separator and the columns.
  std::vector<std::string> first_rows;  ///< Up to three, as parsed.
  std::size_t rows = 0;
};

struct SpeakerSummary {
  std::string name;
  std::size_t rows = 0;
  bool chosen = false;
};

}  // namespace tacodca::corpus
