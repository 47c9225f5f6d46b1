#include "config/load.h"
#include "config/schedule.h"
#include "config/stored.h"
#include "io/text_file.h"
#include "tests/fuzz/harness.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size, [](std::string_view bytes) {
    const std::string decoded = io::decode_text(bytes, "recipe");
    const bool is_override = decoded.find('\n') == std::string::npos;
    const config::Recipe recipe = is_override ? config::parse_recipe("data.path = 'a'", "/recipe", {decoded})
                                              : config::parse_recipe(decoded, "/recipe");
    fuzz::require(config::learning_rate_at(recipe.train, recipe.train.steps) >= 0, "the rate is a number");
    const config::Recipe stored = config::recipe_from_json(config::to_json(recipe));
    fuzz::require(stored.model == recipe.model && stored.train.gradual == recipe.train.gradual,
                  "storing changes nothing");
  });
}
