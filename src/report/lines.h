#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace tacodca::report {

/// Visits the lines of a log that may be growing, in bounded memory. A missing file has none.
/// A last line without its line end is half-written, and one over 1 MB is damage: both are passed over.
///
/// Throws io::InputError if the file is there but cannot be read.
void for_each_line(const std::filesystem::path& log, const std::function<void(std::string_view)>& visit);

}  // namespace tacodca::report
