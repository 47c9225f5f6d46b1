#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/manifest.h"

namespace tacodca::corpus {

/// Layouts with a text file for each clip.
enum class SidecarLayout { kPairs, kVctk, kLibriTts };

/// Pairs the audio below `root` with its transcripts. No rows when nothing pairs up.
///
/// files: what files_below(root) gives.
Manifest read_sidecars(SidecarLayout layout, const std::filesystem::path& root,
                       const std::vector<std::string>& files, std::string_view encoding);

}  // namespace tacodca::corpus
