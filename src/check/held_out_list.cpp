#include "check/held_out_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "corpus/columns.h"
#include "corpus/files.h"
#include "corpus/metadata.h"
#include "corpus/string_tools.h"
#include "corpus/table.h"
#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::corpus {
namespace {

class IdIndex {
 public:
  explicit IdIndex(const std::vector<data::Utterance>& utterances) {
    for (std::size_t index = 0; index < utterances.size(); ++index) {
      exact_.emplace(utterances[index].id, index);
      any_case_.emplace(folded(utterances[index].id), index);
    }
  }

  /// By the longest ending that is an id: "wavs/digits/1" is "digits-1" if that exists, or else "1".
  std::optional<std::size_t> find(std::string_view written) const {
    std::string name(without_audio_extension(written));
    std::ranges::replace(name, '\\', '/');
    std::optional<std::size_t> found;
    for (std::size_t end = name.size(), folders = 0; folders <= kMaxFolderDepth; ++folders) {
      const std::size_t slash = name.rfind('/', end);
      const std::string ending = name.substr(slash + 1);
      if (const auto same = exact_.find(ending); same != exact_.end()) {
        found = same->second;
      } else if (const auto alike = any_case_.find(folded(ending)); alike != any_case_.end()) {
        found = alike->second;
      }
      if (slash == std::string::npos) break;
      name[end = slash] = '-';
    }
    return found;
  }

 private:
  std::unordered_map<std::string, std::size_t> exact_;
  std::unordered_map<std::string, std::size_t> any_case_;
};

struct ListedName {
  long line = 0;
  std::string name;
};

using ListedNames = std::vector<ListedName>;

/// Each way to read the file: as whole lines, by its first column, and as metadata of any layout.
std::vector<ListedNames> readings_of(std::string_view text, const std::filesystem::path& file) {
  std::vector<ListedNames> readings(3);
  for (const Line& line : filled_lines(text)) {
    if (line.text.starts_with('#')) continue;
    std::string name(line.text);
    std::erase(name, '"');
    readings[0].push_back({line.number, std::move(name)});
  }
  for (const Record& record : split_table(text, file).records) {
    readings[1].push_back({record.line, std::string(record.cell(0))});
  }
  try {
    for (Row& row : parse_metadata(text, file).rows)
      readings[2].push_back({row.line, std::move(row.audio_name)});
  } catch (const io::InputError&) {
    readings.pop_back();  // A list need not have a column of text.
  }
  return readings;
}

}  // namespace

std::vector<bool> read_held_out_list(const std::vector<data::Utterance>& utterances,
                                     const config::DataSettings& settings, std::vector<Problem>& problems) {
  const std::filesystem::path& file = settings.held_out_list;
  const IdIndex ids(utterances);
  const std::vector<ListedNames> readings =
      readings_of(io::read_text_file(file, settings.encoding, "data.encoding"), file);
  const ListedNames& best = *std::ranges::max_element(readings, {}, [&](const ListedNames& names) {
    return std::ranges::count_if(names,
                                 [&](const ListedName& entry) { return ids.find(entry.name).has_value(); });
  });

  std::vector<bool> held(utterances.size());
  for (const auto& [line, name] : best) {
    if (const std::optional<std::size_t> index = ids.find(name)) {
      held[*index] = true;
    } else if (!is_audio_title(name)) {
      problems.push_back(
          warning({file, line}, "held_out", fmt::format("{} is not the id of a usable clip", excerpt(name))));
    }
  }
  if (std::ranges::count(held, true) == 0) {
    problems.push_back(
        warning({file}, "held_out",
                "names no usable clip, so none is held out; list some, or remove data.held_out_list"));
  }
  return held;
}

}  // namespace tacodca::corpus
