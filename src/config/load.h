#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "config/recipe.h"
#include "config/value.h"

namespace tacodca::config {

/// The keys that a recipe names, each checked by itself. Each override is "section.key=value", with a TOML
/// value or a bare string. The files and folders that it reads from must exist, but a trained voice
/// holds its lexicon, and so does not need that.
/// Throws a one-line io::InputError that names the file and line, or the override.
std::vector<Assignment> read_assignments(const std::filesystem::path& file,
                                         const std::vector<std::string>& overrides = {},
                                         bool needs_lexicon = true);

/// The same for UTF-8 text in memory, whose paths need not exist.
/// `file` places relative paths and is named in errors.
std::vector<Assignment> parse_assignments(std::string_view toml, const std::filesystem::path& file,
                                          const std::vector<std::string>& overrides = {});

/// Gives the keys that are left out their constant defaults. A new run gets its own from corpus::Plan.
Recipe parse_recipe(std::string_view toml, const std::filesystem::path& file,
                    const std::vector<std::string>& overrides = {});

/// A stored recipe with overrides applied on top of every value that it holds.
Recipe with_overrides(const Recipe& stored, const std::vector<std::string>& overrides);

/// "train.steps" for "Train.steps = 5".
std::string key_of_override(const std::string& written);

}  // namespace tacodca::config
