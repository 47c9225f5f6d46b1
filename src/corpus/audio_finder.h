#pragma once

#include <filesystem>

#include "config/recipe.h"
#include "corpus/manifest.h"

namespace tacodca::corpus {

/// Fills in each row's `audio`, and turns the rows without any into problems.
///
/// A name is tried as written, with the usual extensions and in the usual folders of `root`. Failing that it
/// is matched by its ending against all the audio below, which forgives letter case, another extension
/// and a prefix from another computer. A match that could be another row's clip is never taken.
void find_audio(Manifest& manifest, const std::filesystem::path& root, const config::DataSettings& settings);

}  // namespace tacodca::corpus
