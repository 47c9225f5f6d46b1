#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "config/recipe.h"

namespace tacodca::config {

/// Reads and checks a recipe. Each override is "section.key=value", with a TOML value or a bare string.
/// The files and folders that it reads from must exist.
/// Throws a one-line io::InputError that names the file and line, or the override.
/// The model and mel settings that it does not name are those of `trained`, or else of train.from.
Recipe load_recipe(const std::filesystem::path& file, const std::vector<std::string>& overrides = {},
                   const std::optional<Recipe>& trained = {});

/// The same for UTF-8 text in memory, whose paths need not exist.
/// `file` places relative paths and is named in errors.
Recipe parse_recipe(std::string_view toml, const std::filesystem::path& file,
                    const std::vector<std::string>& overrides = {});

/// A stored recipe with overrides applied on top of every value that it holds.
Recipe with_overrides(const Recipe& stored, const std::vector<std::string>& overrides);

/// The first of these overrides' mel or model settings that builtin:en lacks, as "key = value".
std::optional<std::string> clash_with_base_voice(const std::vector<std::string>& overrides);

/// "train.steps" for "Train.steps = 5".
std::string key_of_override(const std::string& written);

}  // namespace tacodca::config
