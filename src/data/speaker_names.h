#pragma once

// Folders that share a name are told apart by their whole paths, so a speaker's name can be an absolute path.
// A voice that is passed on keeps only the end of it.

#include <optional>
#include <span>
#include <string>

namespace tacodca::data {

/// For an absolute path, its last two components, or as many more as tell it from the other `names`. Any
/// other name is returned as it is.
std::string shorten_speaker(const std::string& speaker, std::span<const std::string> names);

/// The index of `speaker` in `names`, where it may have been shortened.
std::optional<int> find_speaker(const std::string& speaker, std::span<const std::string> names);

/// Whether model.offered_speakers, which is `offered`, has this one. An empty list has all.
bool is_offered(const std::string& speaker, const std::vector<std::string>& offered);

}  // namespace tacodca::data
