#include "config/stored.h"

#include <gtest/gtest.h>

#include <set>

#include "config/keys.h"
#include "config/load.h"
#include "io/text_file.h"
#include "tests/support/error_of.h"
#include "text/unicode.h"

namespace tacodca::config {
namespace {

using testing::contains;
using testing::error_of;

Recipe recipe_with(const std::vector<std::string>& overrides) {
  return parse_recipe("data.path = ['a', 'ż']", "/voices/a.toml", overrides);
}

TEST(StoredRecipe, ComesBackTheSame) {
  const Recipe recipe =
      recipe_with({"model.size=tiny", "model.prenet_dim=5", "audio.preset=speecht5",
                   "train.seed=9223372036854775807", "train.learning_rate=0.30000000000000004",
                   "text.symbols=[' ', '\"']", "train.gradual=[[0,7,3],[9,1,2]]"});
  const Recipe again = recipe_from_json(to_json(recipe));
  EXPECT_TRUE(differences(recipe, again).empty());
  EXPECT_EQ(again.model, recipe.model);
  EXPECT_EQ(again.audio.mel, recipe.audio.mel);
  EXPECT_EQ(again.text, recipe.text);
  EXPECT_EQ(again.data.paths, recipe.data.paths);
  EXPECT_EQ(again.train.seed, recipe.train.seed);
  EXPECT_EQ(again.train.learning_rate, recipe.train.learning_rate);
}

TEST(StoredRecipe, MissingKeysTakeTheirDefaults) {
  const Recipe recipe = recipe_from_json(R"({"version": 1, "train.steps": 100})");
  EXPECT_EQ(recipe.model, ModelSettings{});
  EXPECT_EQ(recipe.train.gradual.back().first_step, 30);
}

TEST(StoredRecipe, IsCheckedLikeAWrittenOne) {
  const auto refusal = [](const std::string& json) { return error_of([&] { recipe_from_json(json); }); };
  EXPECT_TRUE(contains(refusal(R"({"version": 1, "model.encoder_dim": -4})"), "model.encoder_dim must be"));
  EXPECT_TRUE(contains(refusal(R"({"version": 2, "a.b": 1})"), "update tacodca"));
  EXPECT_TRUE(contains(refusal(R"({"version": 1)"), "damaged"));
  const std::string deep = std::string(50000, '[') + std::string(50000, ']');
  EXPECT_TRUE(contains(refusal(R"({"version": 1, "data.columns": )" + deep + "}"), "data.columns must be"));
}

TEST(StoredRecipe, DifferencesAreWrittenAsInARecipe) {
  const auto found =
      differences(recipe_with({}), recipe_with({"train.precision=bf16", "train.gradual=[[0,2,8]]"}));
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].key + found[0].before + found[0].after, R"(train.precision"auto""bf16")");
  EXPECT_EQ(found[1].after, "[[0, 2, 8]]");
}

TEST(Keys, EachHasAFieldOfItsOwn) {
  Recipe recipe;
  const std::vector<Key> keys = keys_of(recipe);
  std::set<const void*> fields;
  for (const Key& key : keys) fields.insert(std::visit([](const void* field) { return field; }, key.field));
  EXPECT_EQ(fields.size(), keys.size());
}

TEST(Stored, ARecipeFromBeforeTheVocoderAsksForNone) {
  EXPECT_EQ(recipe_from_json(R"({"version": 1, "train.steps": 4000})").vocoder.steps, 0);
  EXPECT_EQ(recipe_from_json(to_json(Recipe())).vocoder.steps, -1);
}

TEST(Keys, AreExactlyThoseInTheManual) {
  const std::string manual = io::read_text_file(TACODCA_SOURCE_DIR "/docs/recipe.md");
  std::set<std::string> documented;
  for (const std::string_view line : text::split(manual, '\n')) {
    const std::string_view name = line.starts_with("| `") ? text::split(line, '`')[1] : "";
    if (name.find('.') != std::string_view::npos) documented.emplace(name);
  }
  Recipe recipe;
  std::set<std::string> known;
  for (const Key& key : keys_of(recipe)) known.emplace(key.name);
  EXPECT_EQ(documented, known);
}

}  // namespace
}  // namespace tacodca::config
