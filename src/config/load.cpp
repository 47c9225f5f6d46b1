#include "config/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "config/assemble.h"
#include "config/keys.h"
#include "config/toml.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"
#include "text/unicode.h"

namespace tacodca::config {
namespace {

namespace fs = std::filesystem;

Value value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return {flag->get()};
  if (const auto* whole = node.as_integer()) return {whole->get()};
  if (const auto* real = node.as_floating_point()) return {real->get()};
  if (const auto* string = node.as_string()) return {string->get()};
  const auto* array = node.as_array();
  if (array == nullptr) return {};
  Value::List list;
  for (const toml::node& item : *array) list.push_back(value_of(item));
  return {list};
}

/// The likely cause of a syntax error, from the look of its line.
std::string_view remedy_for(std::string_view line) {
  line = text::trim(line);
  const std::size_t equals = line.find('=');
  if (text::to_utf32(line.substr(0, line.find_first_of("\"'#"))).find_first_of(U"“”„‘’‚«»") !=
      std::u32string::npos)
    return "; a curly quote, as word processors make, must be a plain \"";
  if (line.find('\\') != std::string_view::npos && line.find('"') != std::string_view::npos) {
    return "; a backslash inside double quotes begins an escape, so write the path with / or in single "
           "quotes";
  }
  if (line.starts_with("```")) return "; remove this line, which is Markdown's";
  if (line.starts_with(';') || line.starts_with("//")) return "; a comment begins with #";
  if (equals == std::string_view::npos) {
    const bool wordy = !line.empty() && text::is_letter(static_cast<unsigned char>(line[0]));
    return wordy ? "; write key = value, or begin a comment with #" : "";
  }
  const std::string_view value = text::trim(line.substr(equals + 1, line.find('#', equals) - equals - 1));
  const std::string lower = text::lowercase(value);
  if (value.empty() || value.find_first_of("\"'[{") != std::string_view::npos) return "";
  if (lower == "true" || lower == "false") return "; write true or false in lower case";
  if (value.find_first_not_of("0123456789+-.,eE ") == std::string_view::npos) {
    return "; write a number as 15000 or 0.5";
  }
  return "; put text in quotes, as in key = \"value\"";
}

/// Web pages and word processors leave no-break and zero-width spaces, which TOML allows only inside strings.
std::string with_plain_spaces(std::string_view raw) {
  std::u32string text = text::to_utf32(raw);
  std::ranges::replace_if(
      text, [](char32_t c) { return c >= 0x80 && (text::is_space(c) || text::is_invisible(c)); }, U' ');
  return text::to_utf8(text);
}

toml::table parse_toml(std::string_view raw, const fs::path& file) {
  constexpr int kMaxDots = 10'000;  // toml++ limits the nesting of values, but not of dotted keys.
  if (raw.size() > kMaxRecipeBytes || std::ranges::count(raw, '.') > kMaxDots)
    throw io::InputError(file,
                         fmt::format("is over 1 MiB or has over {} dots, too large for a recipe", kMaxDots));
  try {
    return toml::parse(raw);
  } catch (const toml::parse_error& error) {
    if (const std::string plain = with_plain_spaces(raw); plain != raw) return parse_toml(plain, file);
    const auto lines = text::split(raw, '\n');
    const std::size_t line = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size());
    const bool repeated = error.description().find("redefine") != std::string_view::npos;
    throw io::InputError(file, static_cast<long>(line),
                         fmt::format("not valid TOML ({}){}", excerpt(error.description()),
                                     repeated ? "; keep one of the two" : remedy_for(lines[line - 1])));
  }
}

bool is_section(std::string_view name) {
  Recipe recipe;
  const std::string prefix = std::string(name) + '.';
  return std::ranges::any_of(keys_of(recipe), [&](const Key& key) { return key.name.starts_with(prefix); });
}

/// In the order of the lines, so that the first mistake is the one reported.
std::vector<Assignment> assignments_in(std::string_view raw, const fs::path& file) {
  const fs::path base = fs::absolute(file).parent_path();
  std::multimap<toml::source_index, Assignment> by_line;
  const auto add = [&](const std::string& key, const toml::key& written, const toml::node& node) {
    const auto line = written.source().begin.line;
    by_line.emplace(line, Assignment{key, value_of(node), fmt::format("{}:{}", file.string(), line), base});
  };
  const toml::table root = parse_toml(raw, file);
  for (const auto& [name, node] : root) {
    const std::string section = text::lowercase(name.str());
    const toml::table* table = node.as_table();
    if (table == nullptr && is_section(section)) {
      throw io::InputError(
          file, name.source().begin.line,
          fmt::format("{0} is a section; write [{0}] with its keys on the lines below", section));
    }
    if (table == nullptr || (table->empty() && !is_section(section))) {
      add(section, name, node);
      continue;
    }
    for (const auto& [field, value] : *table) add(section + '.' + text::lowercase(field.str()), field, value);
  }

  std::vector<Assignment> assignments;
  std::map<std::string, toml::source_index> first_lines;
  for (auto& [line, given] : by_line) {
    const auto [first, is_new] = first_lines.emplace(given.key, line);
    if (!is_new) {
      given.refuse(fmt::format("{} is already set on line {}; keep one", excerpt(given.key), first->second));
    }
    assignments.push_back(std::move(given));
  }
  return assignments;
}

std::optional<Value> toml_value(const std::string& written) {
  try {
    const toml::table table = parse_toml("value = " + written, {});
    if (table.size() == 1) return value_of(*table.get("value"));
    return std::nullopt;
  } catch (const io::InputError&) {
    return std::nullopt;
  }
}

Assignment assignment_from(const std::string& override_text) {
  Assignment given{.origin = "--set " + excerpt(override_text), .base = fs::current_path()};
  const std::size_t equals = override_text.find('=');
  if (equals == std::string::npos) given.refuse("write section.key=value, such as train.steps=1000");
  given.key = key_of_override(override_text);
  const std::string written(text::trim(std::string_view(override_text).substr(equals + 1)));
  given.value = toml_value(written).value_or(Value{written});
  const bool is_list = given.value.as<Value::List>() != nullptr;
  const auto* string = given.value.as<std::string>();
  const bool is_quoted = string != nullptr && *string != written;
  if (!is_list && !is_quoted) given.bare = written;
  // A shell strips the quotes from ["a","b"].
  if (given.bare && written.size() > 2 && written.front() == '[' && written.back() == ']') {
    Value::List items;
    for (const auto part : text::split(std::string_view(written).substr(1, written.size() - 2), ',')) {
      items.push_back({std::string(text::trim(part))});
    }
    if (written.find_first_of("\"'[", 1) != std::string::npos) given.refuse("this is not a valid TOML list");
    given.value = {items};
    given.bare.reset();
  }
  return given;
}

void check_paths_exist(Recipe recipe, std::span<const Assignment> assignments, bool needs_lexicon) {
  for (const Key& key : keys_of(recipe)) {
    if (!key.rule.must_exist || (key.name == "text.lexicon" && !needs_lexicon)) continue;
    const Value value = key.get();
    const auto* list = value.as<Value::List>();
    for (const Value& item : list != nullptr ? *list : Value::List{value}) {
      const std::string& path = *item.as<std::string>();
      std::error_code error;
      if (path.empty() || fs::exists(path, error)) continue;
      const Assignment& given = *last_assignment(assignments, {key.name});
      given.refuse(fmt::format("{} names {}, which {} (relative paths start from {})", key.name, path,
                               error ? "cannot be reached: " + error.message() : "does not exist",
                               given.base.string()));
    }
  }
}

}  // namespace

std::vector<Assignment> parse_assignments(std::string_view toml, const fs::path& file,
                                          const std::vector<std::string>& overrides) {
  std::vector<Assignment> assignments = assignments_in(toml, file);
  for (const std::string& override_text : overrides) assignments.push_back(assignment_from(override_text));
  if (assemble_unchecked(assignments).data.paths.empty())
    throw io::InputError(file, "data.path is missing; under [data], add path = \"the corpus's folder\"");
  return assignments;
}

std::vector<Assignment> read_assignments(const fs::path& file, const std::vector<std::string>& overrides,
                                         bool needs_lexicon) {
  if (std::error_code ignored; fs::is_directory(file, ignored)) {
    throw io::InputError(
        file,
        fmt::format("is a folder, not a recipe; `tacodca init {} -o voice.toml` writes one", file.string()));
  }
  std::vector<Assignment> assignments =
      parse_assignments(io::decode_text(io::read_file(file, kMaxRecipeBytes), file), file, overrides);
  check_paths_exist(assemble_unchecked(assignments), assignments, needs_lexicon);
  return assignments;
}

std::string key_of_override(const std::string& written) {
  return text::lowercase(text::trim(std::string_view(written).substr(0, written.find('='))));
}

Recipe with_overrides(const Recipe& stored, const std::vector<std::string>& overrides) {
  Recipe copy = stored;  // Keys bind to fields that they can write.
  std::vector<Assignment> assignments;
  for (const Key& key : keys_of(copy))
    assignments.push_back({std::string(key.name), key.get(), "the stored recipe"});
  for (const std::string& override_text : overrides) assignments.push_back(assignment_from(override_text));
  return assemble(assignments);
}

Recipe parse_recipe(std::string_view toml, const fs::path& file, const std::vector<std::string>& overrides) {
  const fs::path named = file.empty() ? "recipe.toml" : file;
  Recipe recipe = assemble(parse_assignments(toml, named, overrides));
  recipe.file = named;
  return recipe;
}

}  // namespace tacodca::config
