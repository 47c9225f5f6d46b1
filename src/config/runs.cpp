#include "config/runs.h"

#include <algorithm>
#include <ranges>

#include "config/keys.h"
#include "config/load.h"
#include "config/stored.h"
#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::config {

std::optional<Recipe> recipe_in_checkpoints(const io::RunLayout& run) {
  const std::vector<io::CheckpointFile> checkpoints = run.checkpoints();
  for (const io::CheckpointFile& checkpoint : std::views::reverse(checkpoints)) {
    if (auto recipe = recipe_in(checkpoint.path)) return recipe;
  }
  return std::nullopt;
}

std::optional<Recipe> recipe_of_run(const io::RunLayout& run) try {
  if (auto recipe = recipe_in_checkpoints(run)) return recipe;
  return parse_recipe(io::read_text_file(run.recipe()), run.recipe(), {});
} catch (const io::InputError&) {
  return std::nullopt;
}

std::optional<std::vector<std::vector<std::string>>> differing_keys(
    std::span<const std::filesystem::path> runs) {
  Recipe defaults;
  std::vector<std::vector<std::string>> rows;
  for (const Key& key : keys_of(defaults)) rows.push_back({std::string(key.name)});
  std::vector<std::size_t> known_columns;
  for (const std::filesystem::path& run : runs) {
    for (std::vector<std::string>& row : rows) row.emplace_back();
    std::optional<Recipe> recipe = recipe_of_run({run});
    if (!recipe) continue;
    known_columns.push_back(rows[0].size() - 1);
    for (std::size_t index = 0; const Key& key : keys_of(*recipe)) rows[index++].back() = to_toml(key.get());
  }
  if (known_columns.size() < 2) return std::nullopt;
  std::erase_if(rows, [&](const std::vector<std::string>& row) {
    return std::ranges::all_of(known_columns,
                               [&](std::size_t column) { return row[column] == row[known_columns[0]]; });
  });
  return rows;
}

}  // namespace tacodca::config
