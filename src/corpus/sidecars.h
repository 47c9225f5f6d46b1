#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/recipe.h"
#include "corpus/manifest.h"

namespace tacodca::corpus {

/// Layouts with a text file for each recording. kPairs takes subtitles or labels where a recording is too
/// long to be a clip or has no transcript, and kTimed wherever there are any.
enum class SidecarLayout { kPairs, kTimed, kVctk, kLibriTts };

/// Pairs the audio below `root` with its transcripts. No rows when nothing pairs up.
///
/// files: what files_below(root) gives.
Manifest read_sidecars(SidecarLayout layout, const std::filesystem::path& root,
                       const std::vector<std::string>& files, const config::DataSettings& settings);

}  // namespace tacodca::corpus
