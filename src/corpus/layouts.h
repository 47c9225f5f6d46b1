#pragma once

#include <filesystem>

#include "config/recipe.h"
#include "corpus/manifest.h"

namespace tacodca::corpus {

/// Reads one corpus, a folder or a metadata file, in whichever layout it has. Every row's audio exists.
/// Throws io::InputError when there is no corpus, or more than one way to read it.
Manifest read_manifest(const std::filesystem::path& path, const config::Recipe& recipe);

}  // namespace tacodca::corpus
