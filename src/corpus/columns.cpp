#include "corpus/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <unordered_set>

#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

using Names = std::initializer_list<std::string_view>;

// In order of preference, as key_name() leaves them.
const Names kAudioTitles = {
    "audiofile", "audiofilepath", "audiopath",   "wavfilename", "wavfile", "wavpath", "path",
    "filepath",  "filename",      "file",        "audio",       "wav",     "clip",    "recording",
    "id",        "uttid",         "utteranceid", "fileid",      "clipid",  "audioid", "name"};
const Names kTextTitles = {"text",    "sentence",     "transcript", "transcription",
                           "rawtext", "originaltext", "raw",        "prompt"};
const Names kNormalizedTitles = {
    "normalizedtext",          "normalisedtext",       "textnormalized", "normalizedtranscription",
    "normalisedtranscription", "normalizedtranscript", "normalized",     "normalised"};
const Names kPhoneTitles = {"phones", "phonemes", "ipa"};
const Names kSpeakerTitles = {"speakername", "speaker", "speakerid", "clientid", "spk", "spkid", "voice"};
const Names kIgnoredTitles = {"ignore", "skip", ""};

constexpr std::size_t kSampledRows = 4000;
/// With fewer rows than this, a speaker's name need not repeat.
constexpr std::size_t kFewRows = 8;

int find_title(const std::vector<std::string>& keys, Names titles) {
  for (const std::string_view title : titles) {
    const auto found = std::ranges::find(keys, title);
    if (found != keys.end()) return static_cast<int>(found - keys.begin());
  }
  return -1;
}

std::vector<std::string> key_names(const std::vector<std::string>& titles) {
  std::vector<std::string> keys(titles.size());
  std::ranges::transform(titles, keys.begin(), key_name);
  return keys;
}

/// Counts over the filled cells of one column.
struct Profile {
  int column = 0;
  std::size_t filled = 0;
  std::size_t distinct = 0;
  std::size_t audio_names = 0;
  std::size_t integers = 0;
  std::size_t numeric = 0;    ///< Integers, durations and lists of phoneme ids.
  std::size_t sentences = 0;  ///< With a space, closing punctuation or more bytes than a name has.
  std::size_t punctuated = 0;

  bool mostly(std::size_t count) const { return count * 2 > filled; }
  bool repeats() const { return distinct * 2 <= filled; }
};

/// pandas writes 3.0 for 3 when a cell of the column is empty.
bool is_integer(std::string_view cell) {
  const std::optional<double> number = parse_number(cell);
  return number && *number == std::floor(*number) && !cell.ends_with('.');
}

Profile profile_of(const std::vector<const Record*>& rows, int column) {
  Profile profile{column};
  std::unordered_set<std::string_view> values;
  for (const Record* row : rows) {
    const std::string_view cell = row->cell(column);
    if (cell.empty()) continue;
    const bool punctuated = std::string_view(".!?\"").find(cell.back()) != std::string_view::npos;
    ++profile.filled;
    values.insert(cell);
    profile.audio_names += has_audio_extension(cell);
    profile.integers += is_integer(cell);
    profile.numeric += !punctuated && (parse_number(cell) ||
                                       cell.find_first_not_of("0123456789.,[] ") == std::string_view::npos);
    profile.punctuated += punctuated;
    profile.sentences += punctuated || cell.find(' ') != std::string_view::npos || cell.size() > 32;
  }
  profile.distinct = values.size();
  return profile;
}

std::unordered_set<std::string> words_of(std::string_view text) {
  std::unordered_set<std::string> words;
  std::string word;
  for (const char c : folded(text.substr(0, 1000)) + ' ') {
    if ((c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80) {
      word += c;
    } else if (!word.empty()) {
      words.insert(std::exchange(word, {}));
    }
  }
  return words;
}

/// Whether `second` says what `first` says, numbers and abbreviations aside.
bool is_respelling(const std::vector<const Record*>& rows, int first, int second) {
  std::size_t compared = 0;
  std::size_t alike = 0;
  for (const Record* row : rows) {
    const auto before = words_of(row->cell(first));
    const auto after = words_of(row->cell(second));
    if (before.empty() || after.empty()) continue;
    const std::size_t shared =
        std::ranges::count_if(before, [&](auto& word) { return after.contains(word); });
    ++compared;
    alike += shared * 2 >= before.size() && shared * 4 >= after.size();
  }
  return alike * 2 > compared;
}

/// File names if there are any; otherwise the first column that is neither prose nor a speaker's name.
std::vector<Profile>::const_iterator audio_column(const std::vector<Profile>& profiles) {
  auto found = std::ranges::find_if(profiles, [](const Profile& p) { return p.mostly(p.audio_names); });
  if (found != profiles.end()) return found;
  found = std::ranges::find_if(profiles, [](const Profile& p) { return !p.mostly(p.punctuated); });
  if (found == profiles.end()) return profiles.begin();
  if (profiles.size() < 3 || !found->repeats()) return found;
  const auto ids = std::find_if(found, profiles.end(), [](const Profile& p) {
    return !p.repeats() && !p.mostly(p.sentences) && !p.mostly(p.numeric);
  });
  return ids != profiles.end() ? ids : found;
}

bool names_speakers(const Profile& candidate, const Profile& text) {
  // A column that is mostly empty holds somebody's notes.
  if (candidate.mostly(candidate.punctuated) || candidate.filled * 2 < text.filled) return false;
  if (candidate.repeats() && !text.repeats()) return true;
  const bool may_be_names = candidate.repeats() || candidate.filled < kFewRows;
  return may_be_names && candidate.sentences == 0 && text.mostly(text.sentences);
}

[[noreturn]] void refuse(const Record& example, int width, const std::filesystem::path& file) {
  std::vector<std::string> cells;
  for (int column = 0; column < std::min(width, 8); ++column)
    cells.push_back(excerpt(example.cell(column), 30));
  throw io::InputError(
      file, example.line,
      fmt::format(
          "cannot tell what the {} columns mean ({}); name each in data.columns, from \"id\", \"text\", "
          "\"normalized\", \"speaker\" and \"ignore\", as in --set 'data.columns=[\"id\", \"speaker\", "
          "\"text\"]'",
          width, fmt::join(cells, ", ")));
}

/// Gives roles to the columns beside the audio's. False when more than one reading fits.
bool assign_roles(std::vector<Profile> others, const std::vector<const Record*>& rows, Columns& columns) {
  std::vector<Profile> labels;
  const auto numeric = [](const Profile& profile) { return profile.mostly(profile.numeric); };
  if (others.size() > 1) {
    std::ranges::copy_if(others, std::back_inserter(labels), [](const Profile& profile) {
      return profile.mostly(profile.integers) && (profile.repeats() || profile.filled < kFewRows);
    });
    std::erase_if(others, numeric);
  }
  // Numbers that repeat are speakers whose text is missing.
  if (others.empty() || (others[0].integers == others[0].filled && others[0].repeats())) return false;

  Profile text = *std::ranges::max_element(
      others, {}, [](const Profile& profile) { return std::pair(profile.distinct, profile.sentences); });
  columns.text = text.column;
  for (const Profile& other : others) {
    if (other.column == text.column) continue;
    const auto [first, second] = std::minmax(other.column, text.column);
    if (columns.normalized < 0 && is_respelling(rows, first, second)) {
      columns.text = first;
      columns.normalized = second;
    } else if (names_speakers(other, text)) {
      labels.push_back(other);
    } else {
      return false;
    }
  }
  // A label that never changes, such as a language, cannot hide a second speaker.
  if (std::ranges::any_of(labels, [](const Profile& label) { return label.distinct > 1; })) {
    std::erase_if(labels, [](const Profile& label) { return label.distinct == 1; });
    if (labels.size() > 1) return false;
  }
  if (!labels.empty()) columns.speaker = labels[0].column;
  return true;
}

}  // namespace

std::string Columns::describe() const {
  std::vector<std::string_view> names(count, "ignore");
  for (const auto& [column, name] :
       {std::pair{audio, "id"}, {text, "text"}, {normalized, "normalized"}, {speaker, "speaker"}}) {
    if (column >= 0) names[column] = name;
  }
  return fmt::format("[\"{}\"]", fmt::join(names, "\", \""));
}

Columns named_columns(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto holds_name = [&](Names titles) { return find_title({key_name(name)}, titles) == 0; };
    const auto roles = {kAudioTitles, kTextTitles,    kNormalizedTitles,
                        kPhoneTitles, kSpeakerTitles, kIgnoredTitles};
    if (std::ranges::none_of(roles, holds_name)) {
      throw io::InputError(fmt::format(
          R"(data.columns has the unknown name {}; use "id", "text", "normalized", "speaker" or "ignore")",
          excerpt(name)));
    }
  }
  const std::optional<Columns> columns = titled_columns(names, true);
  if (!columns) throw io::InputError(R"(data.columns needs both an "id" and a "text" column)");
  return *columns;
}

std::optional<Columns> titled_columns(const std::vector<std::string>& titles, bool phones) {
  const std::vector<std::string> keys = key_names(titles);
  Columns columns{find_title(keys, kAudioTitles), find_title(keys, kTextTitles),
                  find_title(keys, kNormalizedTitles), find_title(keys, kSpeakerTitles),
                  static_cast<int>(keys.size())};
  if (columns.text < 0) std::swap(columns.text, columns.normalized);
  if (const int phone_column = find_title(keys, kPhoneTitles);
      phone_column >= 0 && (phones || columns.text < 0)) {
    columns.text = phone_column;
    columns.normalized = -1;
  }
  if (columns.audio < 0 || columns.text < 0) return std::nullopt;
  return columns;
}

bool is_audio_title(std::string_view cell) { return find_title({key_name(cell)}, kAudioTitles) == 0; }

bool is_unknown_header(const Record& record) {
  const auto is_prose = [](const std::string& cell) {
    return cell.find_first_of(".!?") != std::string::npos;
  };
  return record.width() > 1 && find_title(key_names(record.cells), kAudioTitles) >= 0 &&
         std::ranges::none_of(record.cells, is_prose);
}

Columns infer_columns(std::span<const Record> records, const std::filesystem::path& name_for_errors) {
  std::vector<const Record*> rows;
  int width = 0;
  for (std::size_t index = 0; index < records.size(); index += records.size() / kSampledRows + 1) {
    if (records[index].width() < 2) continue;
    rows.push_back(&records[index]);
    width = std::max(width, records[index].width());
  }
  if (rows.empty()) return {.audio = 0, .text = 1, .count = 2};

  // A column that few rows reach comes from a stray separator; those rows are reported later.
  std::vector<Profile> profiles;
  for (int column = 0; column < width; ++column) {
    const Profile profile = profile_of(rows, column);
    const std::size_t reaching =
        std::ranges::count_if(rows, [&](const Record* row) { return std::ssize(row->cells) > column; });
    if (profile.filled == 0) continue;
    if (profiles.size() < 2 || reaching * 2 > rows.size() ||
        is_respelling(rows, profiles.back().column, column)) {
      profiles.push_back(profile);
    }
  }

  Columns columns{.count = profiles.back().column + 1};
  const auto audio = audio_column(profiles);
  columns.audio = audio->column;
  profiles.erase(audio);
  if (!assign_roles(profiles, rows, columns)) {
    const auto fullest = std::ranges::max_element(
        rows, {}, [&](const Record* row) { return std::min(row->width(), columns.count); });
    refuse(**fullest, columns.count, name_for_errors);
  }
  return columns;
}

}  // namespace tacodca::corpus
