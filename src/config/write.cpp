#include "config/write.h"

#include <fmt/format.h>

#include "config/keys.h"
#include "io/builtin.h"

namespace tacodca::config {
namespace {

namespace fs = std::filesystem;

/// Relative to the recipe, so that the two can move together, unless they share no folder.
Value path_from(const fs::path& recipe_folder, const fs::path& target) {
  if (recipe_folder.empty() || target.empty() || io::is_builtin(target)) return {target.string()};
  if (const fs::path direct = target.lexically_relative(recipe_folder); !direct.string().starts_with(".."))
    return {direct.string()};
  // ".." leaves the real folder, not the link to it.
  const fs::path base = fs::weakly_canonical(recipe_folder);
  const fs::path real = fs::weakly_canonical(target);
  const bool share_a_folder =
      !base.has_relative_path() ||
      (real.has_relative_path() && *base.relative_path().begin() == *real.relative_path().begin());
  return {(share_a_folder ? real.lexically_relative(base) : real).string()};
}

Value written_value(const Key& key, const fs::path& folder) {
  if (const auto* path = std::get_if<fs::path*>(&key.field)) return path_from(folder, **path);
  const auto* paths = std::get_if<std::vector<fs::path>*>(&key.field);
  if (paths == nullptr) return key.get();
  Value::List list;
  for (const fs::path& path : **paths) list.push_back(path_from(folder, path));
  return list.size() == 1 ? list[0] : Value{list};
}

}  // namespace

std::string recipe_text(Recipe recipe, const fs::path& folder, const CommentOf& comment_of) {
  constexpr std::size_t kCommentColumn = 26;
  std::string text;
  std::string_view section;
  for (const Key& key : keys_of(recipe)) {
    const std::optional<std::string> comment = comment_of(key.name);
    if (!comment) continue;
    const std::size_t dot = key.name.find('.');
    if (section != key.name.substr(0, dot))
      text += fmt::format("\n[{}]\n", section = key.name.substr(0, dot));
    const std::string line =
        fmt::format("{} = {}", key.name.substr(dot + 1), to_toml(written_value(key, folder)));
    text += comment->empty() ? line + '\n' : fmt::format("{:<{}} # {}\n", line, kCommentColumn, *comment);
  }
  return text;
}

}  // namespace tacodca::config
