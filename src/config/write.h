#pragma once

#include <functional>
#include <optional>
#include <string>

#include "config/recipe.h"

namespace tacodca::config {

/// Gives a key's comment, which may be empty, or nothing to leave the key out.
using CommentOf = std::function<std::optional<std::string>(std::string_view key)>;

/// A recipe as TOML, in sections. Its paths are relative to `folder`, or absolute if that is empty.
std::string recipe_text(Recipe recipe, const std::filesystem::path& folder, const CommentOf& comment_of);

}  // namespace tacodca::config
