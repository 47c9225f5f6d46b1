#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "corpus/annotations.h"
#include "corpus/string_tools.h"
#include "corpus/timed/timed_text.h"
#include "corpus/times.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

/// Praat reads only the numbers and the quoted strings. What stands between them is there for people, and
/// the short format leaves it out.
class PraatValues {
 public:
  PraatValues(std::string_view text, const std::filesystem::path& file) : rest_(text), file_(file) {}

  double number() {
    const std::optional<double> value =
        find_value() ? parse_time(take(rest_.find_first_of(" \t\n"))) : std::nullopt;
    if (!value) refuse("a number");
    return *value;
  }

  std::size_t count() {
    const double value = number();
    if (value > kMaxRows) refuse(fmt::format("a count of at most {}", kMaxRows));
    return static_cast<std::size_t>(value);
  }

  /// A quotation mark inside it is doubled.
  std::string string() {
    if (!find_value() || !rest_.starts_with('"')) refuse("text in quotation marks");
    std::string value;
    while (rest_.starts_with('"')) {
      const std::size_t end = rest_.find('"', 1);
      if (end == std::string_view::npos) refuse("a closing quotation mark");
      value += take(end + 1).substr(1);
    }
    value.pop_back();
    return value;
  }

  long line() const { return line_; }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    line_ += std::ranges::count(taken, '\n');
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool find_value() {
    while (!rest_.empty() && rest_[0] != '"' && !text::is_digit(rest_[0]))
      take(rest_[0] == '!' ? rest_.find('\n') : rest_[0] == '[' ? rest_.find(']') : 1);
    return !rest_.empty();
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    throw io::InputError(
        file_, line_,
        fmt::format("expected {}; save the TextGrid again from Praat, as a text file", expected));
  }

  std::string_view rest_;
  const std::filesystem::path& file_;
  long line_ = 1;
};

struct Tier {
  std::string speaker;
  int rank = 0;  ///< Each speaker's tier with the highest rank is read.
  std::string name;
  std::vector<Row> rows;
};

/// Names are such as "words", "Anna - words" or just "Anna".
Tier tier_named(const std::string& name) {
  struct Kind {
    std::string_view start;
    int rank;
  };
  constexpr auto kKinds = std::to_array<Kind>({{"sentence", 3},
                                               {"utt", 3},
                                               {"transcript", 3},
                                               {"text", 3},
                                               {"ortho", 3},
                                               {"phrase", 3},
                                               {"word", 2},
                                               {"phon", 0},
                                               {"syll", 0},
                                               {"tone", 0},
                                               {"note", 0},
                                               {"comment", 0},
                                               {"transl", 0},
                                               {"silence", 0}});
  const std::size_t dash = name.rfind(" - ");
  const std::string kind = key_name(dash == std::string::npos ? name : name.substr(dash + 3));
  for (const auto& [start, rank] : kKinds) {
    if (kind.starts_with(start)) return {dash == std::string::npos ? "" : name.substr(0, dash), rank, name};
  }
  return {name, 1, name};
}

bool is_silence_label(std::string_view label) {
  return label.empty() || label == "sil" || label == "sp" || label == "<eps>" || label == "<sil>" ||
         label == "<p:>";
}

Tier read_tier(PraatValues& values, const std::filesystem::path& file) {
  const bool has_intervals = values.string() == "IntervalTier";
  Tier tier = tier_named(values.string());
  values.number();
  values.number();
  for (std::size_t left = values.count(); left > 0; --left) {
    Row row{.file = file, .speaker = tier.speaker, .start_seconds = values.number()};
    if (has_intervals) row.end_seconds = values.number();
    row.text = trim(values.string());
    row.line = values.line();
    if (is_silence_label(row.text) || row.end_seconds <= row.start_seconds) continue;
    if (const auto sound = find_annotation(row.text);
        sound && sound->names_a_sound && sound->text == row.text)
      row.text.clear();
    tier.rows.push_back(std::move(row));
  }
  return tier;
}

}  // namespace

std::optional<Manifest> parse_textgrid(std::string_view text, const std::filesystem::path& file) {
  constexpr std::size_t kMaxTiers = 1000;
  if (text.substr(0, 200).find("\"ooTextFile") == std::string_view::npos) return std::nullopt;
  PraatValues values(text.substr(text.find("\"ooTextFile")), file);
  values.string();
  if (values.string() != "TextGrid") return std::nullopt;
  values.number();
  values.number();
  const std::size_t count = values.count();
  if (count > kMaxTiers)
    throw io::InputError(file, fmt::format("more than {} tiers, which is the limit", kMaxTiers));

  std::vector<Tier> tiers;
  for (std::size_t index = 0; index < count; ++index) {
    Tier tier = read_tier(values, file);
    if (tier.rank == 0 || tier.rows.empty()) continue;
    const auto same = std::ranges::find(tiers, tier.speaker, &Tier::speaker);
    if (same == tiers.end()) {
      tiers.push_back(std::move(tier));
    } else if (tier.rank > same->rank) {
      *same = std::move(tier);
    }
  }
  // Beside a tier that is known to hold the text, one with another name is no speaker's.
  if (std::ranges::any_of(tiers, [](const Tier& tier) { return tier.rank > 1; }))
    std::erase_if(tiers, [](const Tier& tier) { return tier.rank == 1; });
  if (tiers.empty())
    throw io::InputError(file, R"(no tier has words or sentences; name the one that does "text")");

  Manifest manifest{.layout = "TextGrid"};
  std::vector<std::string> names;
  for (Tier& tier : tiers) {
    names.push_back(excerpt(tier.name));
    std::ranges::move(tier.rows, std::back_inserter(manifest.rows));
  }
  manifest.details = fmt::format("the intervals of {}", fmt::join(names, ", "));
  return manifest;
}

}  // namespace tacodca::corpus
