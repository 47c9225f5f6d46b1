#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacodca::corpus {

/// Looks at a corpus and returns the text of a short recipe that trains as it is, to be saved as
/// `recipe_file`.
///
/// `overrides` are as for --set. They settle ambiguous corpora and are written into the recipe.
/// `account`, if given, receives a few lines for the terminal on what was found and chosen.
/// A small corpus fine-tunes builtin:en, unless `from_scratch`.
std::string initial_recipe(const std::filesystem::path& corpus, const std::filesystem::path& recipe_file,
                           const std::vector<std::string>& overrides, int threads,
                           std::string* account = nullptr, bool from_scratch = false);

}  // namespace tacodca::corpus
