#include "check/recipe_file.h"

#include "check/init.h"
#include "io/error.h"
#include "io/file.h"

namespace tacodca::corpus {

void InitOptions::declare(io::Outputs& files) const {
  files.reads(corpus);
  files.writes(recipe, ".toml .txt");
}

std::string write_initial_recipe(const InitOptions& options, int threads) {
  const std::filesystem::path recipe = options.recipe;
  if (!options.force && std::filesystem::is_regular_file(recipe) && !std::filesystem::is_empty(recipe))
    throw io::InputError(recipe, "this file exists; add --force to replace it, or choose another --out");
  std::string account;
  io::write_file_atomically(recipe, initial_recipe(options.corpus, recipe, options.overrides, threads,
                                                   &account, options.from_scratch));
  return account;
}

}  // namespace tacodca::corpus
