#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace tacodca::train {

/// A JSON Lines file whose lines begin with {"step":N, in rising order.
class StepLog {
 public:
  /// Cuts off what comes after `last_step`, and a line left half written, so that no step appears twice.
  StepLog(std::filesystem::path path, std::int64_t last_step);

  void append(std::string_view line);

 private:
  std::filesystem::path path_;
  std::ofstream file_;
};

/// The step in the last whole line of a StepLog's file; 0 if it has none.
std::int64_t last_logged_step(const std::filesystem::path& path);

}  // namespace tacodca::train
