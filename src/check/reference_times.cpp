#include "check/reference_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "corpus/files.h"
#include "corpus/manifest.h"
#include "corpus/string_tools.h"
#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

/// Aligners round times, and some pad the last token.
constexpr double kEndSlackSeconds = 0.5;

/// Label editors write a decimal comma where the system's language has one.
std::optional<double> take_seconds(std::string_view& fields) {
  std::string word(take_word(fields));
  std::ranges::replace(word, ',', '.');
  return parse_number(word);
}

std::variant<std::vector<TokenTime>, Problem> read_times(const fs::path& folder,
                                                         const data::Utterance& utterance) {
  const fs::path file = folder / (utterance.id + ".lab");
  const Row row{utterance.source_file, utterance.source_line};
  const auto problem = [](const Row& place, const std::string& message) {
    return warning(place, "reference_times", message + "; the clip is scored without reference times");
  };
  if (!is_file(file)) return problem(row, fmt::format("{} is missing", file.string()));
  std::string text;
  try {
    text = io::read_text_file(file, "ISO-8859-1");  // Only the numbers are read, and any bytes may follow.
  } catch (const io::InputError& error) {
    return problem(row, error.what());
  }

  // The token itself is not needed, which is as well: it may be a space.
  std::vector<TokenTime> times;
  double last_start = 0;
  for (const Line& line : filled_lines(text)) {
    std::string_view fields = line.text;
    const std::optional<double> start = take_seconds(fields);
    const std::optional<double> end = take_seconds(fields);
    if (!start || !end) {
      return problem({file, line.number},
                     fmt::format("expected START END TOKEN, not {}", excerpt(line.text)));
    }
    if (*start < last_start || *end < *start || *end > utterance.seconds + kEndSlackSeconds) {
      return problem(
          {file, line.number},
          fmt::format("times must rise, in seconds, within the clip's {:.2f} s", utterance.seconds));
    }
    last_start = *start;
    times.push_back({*start - utterance.trim_start_seconds, *end - utterance.trim_start_seconds});
  }
  if (times.size() != utterance.tokens.size()) {
    return problem(
        row,
        fmt::format("{} has {} but the transcript has {} (with characters, a space is a token too)",
                    file.string(), counted(times.size(), "line"), counted(utterance.tokens.size(), "token")));
  }
  return times;
}

}  // namespace

std::optional<std::vector<TokenTime>> reference_times(const fs::path& folder,
                                                      const data::Utterance& utterance) {
  if (folder.empty()) return std::nullopt;
  auto result = read_times(folder, utterance);
  if (std::holds_alternative<Problem>(result)) return std::nullopt;
  return std::get<0>(std::move(result));
}

std::optional<Problem> reference_times_problem(const fs::path& folder, const data::Utterance& utterance) {
  auto result = read_times(folder, utterance);
  if (!std::holds_alternative<Problem>(result)) return std::nullopt;
  return std::get<Problem>(std::move(result));
}

}  // namespace tacodca::corpus
