// Key::get and Key::set: between a Value and each type of field.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "config/keys.h"
#include "io/builtin.h"
#include "text/unicode.h"

namespace tacodca::config {
namespace {

namespace fs = std::filesystem;

Value value_of(bool flag) { return {flag}; }
Value value_of(int number) { return {std::int64_t{number}}; }
Value value_of(std::int64_t number) { return {number}; }
Value value_of(double number) { return {number}; }
Value value_of(const std::string& text) { return {text}; }
Value value_of(const fs::path& path) { return {path.string()}; }

Value value_of(const Stage& stage) {
  return {Value::List{value_of(stage.first_step), value_of(stage.r), value_of(stage.batch_size)}};
}

template <class T>
Value value_of(const std::vector<T>& items) {
  Value::List list;
  list.reserve(items.size());
  for (const T& item : items) list.push_back(value_of(item));
  return {list};
}

/// Takes 1e5 too, which TOML reads as a float.
std::optional<std::int64_t> whole_number(const Value& value) {
  if (const auto* whole = value.as<std::int64_t>()) return *whole;
  const auto* real = value.as<double>();
  if (real != nullptr && std::abs(*real) < 0x1p53 && *real == std::floor(*real)) {
    return static_cast<std::int64_t>(*real);
  }
  return std::nullopt;
}

bool allows(const Rule& rule, double number) {
  return std::isfinite(number) && (rule.above_least ? number > rule.least : number >= rule.least) &&
         (rule.below_most ? number < rule.most : number <= rule.most);
}

std::string describe_range(const Rule& rule) {
  if (std::isinf(rule.most))
    return fmt::format(fmt::runtime(rule.above_least ? "above {}" : "from {} up"), rule.least);
  if (rule.above_least) return fmt::format("above {} and at most {}", rule.least, rule.most);
  if (rule.below_most) return fmt::format("from {} to below {}", rule.least, rule.most);
  return fmt::format("from {} to {}", rule.least, rule.most);
}

/// Writes one assignment to whichever type of field its key has.
class FieldWriter {
 public:
  FieldWriter(const Key& key, const Assignment& given) : key_(key), given_(given) {}

  void operator()(bool* field) const {
    const auto* flag = given_.value.as<bool>();
    if (flag == nullptr) refuse_unquoted("true or false");
    *field = *flag;
  }

  void operator()(int* field) const { *field = static_cast<int>(whole()); }
  void operator()(std::int64_t* field) const { *field = whole(); }

  void operator()(double* field) const {
    double number = NAN;
    if (const auto* real = given_.value.as<double>()) number = *real;
    if (const auto* integer = given_.value.as<std::int64_t>()) number = static_cast<double>(*integer);
    if (!allows(key_.rule, number)) refuse_unquoted("a number " + describe_range(key_.rule));
    *field = number;
  }

  void operator()(std::string* field) const {
    const auto& choices = key_.rule.choices;
    if (choices.empty()) {
      *field = one_string("a string in quotes");
      return;
    }
    const std::string wanted = fmt::format("one of \"{}\"", fmt::join(choices, "\", \""));
    *field = text::lowercase(text::trim(one_string(wanted)));
    if (std::ranges::find(choices, *field) == choices.end()) refuse(wanted);
  }

  void operator()(fs::path* field) const {
    const std::string written = one_string("a path in quotes");
    *field = io::is_builtin(written) && !key_.rule.must_exist ? fs::path(written) : path_from(written);
  }

  void operator()(std::vector<std::string>* field) const {
    field->clear();
    if (const auto* list = given_.value.as<Value::List>()) {
      for (const Value& item : *list) field->push_back(name_from(item));
    } else if (key_.rule.list_only) {
      refuse(kListOfStrings);
    } else if (given_.bare) {
      for (const auto part : text::split(*given_.bare, ',')) field->emplace_back(text::trim(part));
    } else {
      field->push_back(name_from(given_.value));
    }
  }

  void operator()(std::vector<fs::path>* field) const {
    const std::string wanted = "a path in quotes, or a list of them";
    field->clear();
    if (const auto* list = given_.value.as<Value::List>()) {
      for (const Value& item : *list) field->push_back(path_from(string_from(item, wanted)));
    } else {
      field->push_back(path_from(one_string(wanted)));
    }
    if (std::ranges::any_of(*field, &fs::path::empty)) refuse(wanted);
  }

  void operator()(std::vector<Stage>* field) const {
    const auto* rows = given_.value.as<Value::List>();
    if (rows == nullptr || rows->empty()) refuse(kListOfStages);
    field->clear();
    for (const Value& row : *rows) {
      const Stage stage = stage_from(row);
      if (field->empty() && stage.first_step != 0) refuse_row(row, "the first stage must begin at step 0");
      if (!field->empty() && stage.first_step <= field->back().first_step) {
        refuse_row(row, fmt::format("it must begin after the stage before it, which begins at step {}",
                                    field->back().first_step));
      }
      field->push_back(stage);
    }
  }

 private:
  static constexpr const char* kListOfStrings = R"(a list of strings, such as ["a", "b"])";
  static constexpr const char* kListOfStages =
      "a list of [steps done, r, batch size], such as [[0, 6, 32], [15000, 2, 32]]";

  [[noreturn]] void refuse(const std::string& wanted) const {
    given_.refuse(fmt::format("{} must be {}, not {}", key_.name, wanted, excerpt(to_toml(given_.value))));
  }

  [[noreturn]] void refuse_unquoted(const std::string& wanted) const {
    const bool is_quoted = given_.value.as<std::string>() != nullptr && !given_.bare;
    refuse(is_quoted ? wanted + ", without quotes" : wanted);
  }

  [[noreturn]] void refuse_row(const Value& row, const std::string& reason) const {
    given_.refuse(fmt::format("{} has the stage {}: {}", key_.name, excerpt(to_toml(row)), reason));
  }

  std::int64_t whole() const {
    const auto number = whole_number(given_.value);
    if (!number || !allows(key_.rule, static_cast<double>(*number))) {
      refuse_unquoted("a whole number " + describe_range(key_.rule));
    }
    return *number;
  }

  std::string string_from(const Value& value, const std::string& wanted) const {
    const auto* string = value.as<std::string>();
    if (string == nullptr) refuse(wanted);
    // "voices\new" is valid TOML, with a line end in it.
    if (std::ranges::any_of(*string, [](unsigned char c) { return c < 0x20; })) {
      given_.refuse(fmt::format(
          "{} holds a control character, as a backslash inside double quotes makes; use / or single quotes",
          key_.name));
    }
    return *string;
  }

  std::string one_string(const std::string& wanted) const {
    return string_from(given_.bare ? Value{*given_.bare} : given_.value, wanted);
  }

  /// Speakers are often numbers.
  std::string name_from(const Value& value) const {
    if (const auto* number = value.as<std::int64_t>()) return std::to_string(*number);
    return string_from(value, kListOfStrings);
  }

  fs::path placed(const std::string& written) const {
    if (written == "~" || written.starts_with("~/")) {
      const char* home = std::getenv("HOME");
      if (home == nullptr) given_.refuse(fmt::format("{} begins with ~, but HOME is not set", key_.name));
      return tidied(home + written.substr(1));
    }
    return tidied(given_.base / written);
  }

  /// Keeps "..", which after a symbolic link does not lead back to where it came from.
  static fs::path tidied(const fs::path& path) {
    fs::path tidy;
    for (const fs::path& part : path) {
      std::error_code ignored;
      if (part == ".." && tidy.filename() != ".." && !fs::is_symlink(tidy, ignored)) {
        tidy = tidy.parent_path();
      } else if (!part.empty() && part != ".") {
        tidy /= part;
      }
    }
    return tidy;
  }

  fs::path path_from(const std::string& written) const {
    if (written.empty() || given_.base.empty()) return written;
    std::error_code ignored;
    if (fs::path exact = placed(written); fs::exists(exact, ignored)) return exact;
    std::string portable(text::trim(written));
    std::ranges::replace(portable, '\\', '/');
    if (portable.size() > 2 && portable.compare(1, 2, ":/") == 0) {
      given_.refuse(
          fmt::format("{} is on a Windows drive ({}); give its path on this system, "
                      "such as /mnt/c/... under WSL",
                      key_.name, excerpt(written)));
    }
    return portable.empty() ? fs::path() : placed(portable);
  }

  Stage stage_from(const Value& row) const {
    const auto* cells = row.as<Value::List>();
    if (cells == nullptr) refuse(kListOfStages);
    if (cells->size() != 3 || !std::ranges::all_of(*cells, [](auto& cell) { return !!whole_number(cell); })) {
      refuse_row(row, "it must be three whole numbers, [steps done, r, batch size]");
    }
    const std::int64_t r = *whole_number((*cells)[1]);
    const std::int64_t batch_size = *whole_number((*cells)[2]);
    if (r < 1 || r > kMaxR) refuse_row(row, fmt::format("r must be from 1 to {}", kMaxR));
    if (batch_size < 1 || batch_size > kMaxBatchSize) {
      refuse_row(row, fmt::format("the batch size must be from 1 to {}", kMaxBatchSize));
    }
    return {*whole_number((*cells)[0]), static_cast<int>(r), static_cast<int>(batch_size)};
  }

  const Key& key_;
  const Assignment& given_;
};

}  // namespace

Value Key::get() const {
  return std::visit([](const auto* pointer) { return value_of(*pointer); }, field);
}

void Key::set(const Assignment& assignment) const { std::visit(FieldWriter(*this, assignment), field); }

}  // namespace tacodca::config
