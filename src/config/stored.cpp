#include "config/stored.h"

#include <nlohmann/json.hpp>

#include "config/assemble.h"
#include "config/keys.h"

#include "io/error.h"
#include "io/safetensors.h"

namespace tacodca::config {
namespace {

using Json = nlohmann::json;

constexpr int kMaxNesting = 16;
const std::string kOrigin = "the stored recipe";

Json json_of(const Value& value) {
  if (const auto* flag = value.as<bool>()) return *flag;
  if (const auto* whole = value.as<std::int64_t>()) return *whole;
  if (const auto* real = value.as<double>()) return *real;
  if (const auto* string = value.as<std::string>()) return *string;
  Json list = Json::array();
  for (const Value& item : *value.as<Value::List>()) list.push_back(json_of(item));
  return list;
}

Value value_of(const Json& json, int depth) {
  if (json.is_boolean()) return {json.get<bool>()};
  if (json.is_number_integer()) return {json.get<std::int64_t>()};
  if (json.is_number()) return {json.get<double>()};
  if (json.is_string()) return {json.get<std::string>()};
  if (!json.is_array() || depth > kMaxNesting) return {};
  Value::List list;
  for (const Json& item : json) list.push_back(value_of(item, depth + 1));
  return {list};
}

}  // namespace

std::string to_json(const Recipe& recipe) {
  Recipe copy = recipe;  // Keys bind to fields that they can write.
  Json json{{"version", kRecipeVersion}};
  for (const Key& key : keys_of(copy)) json[std::string(key.name)] = json_of(key.get());
  if (recipe.train.gradual.empty()) json.erase("train.gradual");
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Recipe recipe_from_json(std::string_view json) {
  const Json root = json.size() <= 4 * kMaxRecipeBytes ? Json::parse(json, nullptr, false) : Json();
  if (!root.is_object() || !root.contains("version")) {
    throw io::InputError(kOrigin + " is damaged: it is not a JSON object with a version");
  }
  // A run from before there was a vocoder stage did not ask for one.
  std::vector<Assignment> assignments{{"vocoder.steps", {std::int64_t{0}}, kOrigin}};
  for (const auto& item : root.items())
    assignments.push_back({item.key(), value_of(item.value(), 0), kOrigin});
  return assemble(assignments);
}

std::optional<Recipe> recipe_in(const std::filesystem::path& model_file) try {
  return recipe_from_json(io::read_safetensors_metadata(model_file)["recipe"]);
} catch (const io::InputError&) {
  return std::nullopt;
}

std::vector<Difference> differences(const Recipe& before, const Recipe& after) {
  Recipe old_copy = before;
  Recipe new_copy = after;
  const std::vector<Key> old_keys = keys_of(old_copy);
  const std::vector<Key> new_keys = keys_of(new_copy);
  std::vector<Difference> found;
  for (std::size_t i = 0; i < old_keys.size(); ++i) {
    Difference pair{std::string(old_keys[i].name), to_toml(old_keys[i].get()), to_toml(new_keys[i].get())};
    if (pair.before != pair.after) found.push_back(std::move(pair));
  }
  return found;
}

}  // namespace tacodca::config
