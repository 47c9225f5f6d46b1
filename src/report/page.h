#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacodca::report {

/// A row for each recipe key on which runs differ: the key, and then each run's value. Nothing if it is
/// unknown.
using DifferingKeys = std::optional<std::vector<std::vector<std::string>>>;

/// Replaces `out` with one self-contained HTML page about the runs, which may still be training.
/// Its size, and the memory it takes, stay small however long a run is.
///
/// Throws io::InputError for a folder that is not a run.
void write_report(std::span<const std::filesystem::path> runs, const std::filesystem::path& out,
                  const DifferingKeys& keys = {});

}  // namespace tacodca::report
