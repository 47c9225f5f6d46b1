#include "check/reference_times.h"

#include <fmt/format.h>

#include "corpus/files.h"
#include "corpus/manifest.h"
#include "corpus/string_tools.h"
#include "corpus/times.h"
#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::corpus {

std::optional<std::vector<TokenTime>> reference_times(const std::filesystem::path& folder,
                                                      const data::Utterance& utterance,
                                                      std::vector<Problem>* problems) {
  constexpr double kEndSlackSeconds = 0.5;  // Aligners round times, and some pad the last token.
  if (folder.empty()) return std::nullopt;
  const std::filesystem::path file = folder / (utterance.id + ".lab");
  const Row row{utterance.source_file, utterance.source_line};
  const auto problem = [&](const Row& place, const std::string& message) {
    if (problems != nullptr)
      problems->push_back(
          warning(place, "reference_times", message + "; the clip is scored without reference times"));
    return std::nullopt;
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
    const std::optional<double> start = parse_time(take_word(fields));
    const std::optional<double> end = parse_time(take_word(fields));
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

}  // namespace tacodca::corpus
