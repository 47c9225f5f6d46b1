#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace tacodca::record {

/// Runs this program again with `arguments`, appends its stderr to `log`, and returns its stdout. A crash in
/// training then costs no recording. It gets SIGTERM if this process dies, or once `should_stop` says so,
/// which is asked a few times a second.
std::string run_self(std::vector<std::string> arguments, const std::filesystem::path& log,
                     const std::function<bool()>& should_stop);

}  // namespace tacodca::record
