#pragma once

#include <filesystem>
#include <span>

namespace tacodca::report {

/// Replaces `out` with one self-contained HTML page about the runs, which may still be training.
/// Its size, and the memory it takes, stay small however long a run is.
///
/// Throws io::InputError for a folder that is not a run.
void write_report(std::span<const std::filesystem::path> runs, const std::filesystem::path& out);

}  // namespace tacodca::report
