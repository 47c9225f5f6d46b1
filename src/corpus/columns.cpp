#include "corpus/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <unordered_set>
#include <utility>

#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "corpus/times.h"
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
const Names kStartTitles = {"start", "starttime", "begin", "begintime", "offset", "onset", "from", "tmin"};
const Names kEndTitles = {"end", "endtime", "stop", "stoptime", "to", "tmax"};
const Names kDurationTitles = {"duration", "dur", "length"};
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

struct TimeColumn {
  int column = -1;
  double units_per_second = 1;
};

/// A time's title may end with its unit, as in "start_ms" or "End (s)".
TimeColumn find_time_title(const std::vector<std::string>& keys, Names titles) {
  for (const std::string_view title : titles) {
    for (const std::string_view unit : {"", "s", "sec", "secs", "seconds", "ms", "msec", "milliseconds"}) {
      const int column = find_title(keys, {std::string(title).append(unit)});
      if (column >= 0) return {column, unit.starts_with('m') ? 1000.0 : 1.0};
    }
  }
  return {};
}

void find_time_titles(const std::vector<std::string>& keys, Columns& columns) {
  const TimeColumn start = find_time_title(keys, kStartTitles);
  if (start.column < 0) return;
  columns.end = find_time_title(keys, kEndTitles).column;
  if (columns.end < 0) columns.duration = find_time_title(keys, kDurationTitles).column;
  if (columns.end < 0 && columns.duration < 0) return;
  columns.start = start.column;
  columns.units_per_second = start.units_per_second;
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
  std::size_t times = 0;
  std::size_t other_script = 0;  ///< Than Latin.
  std::size_t unspaced = 0;      ///< In a script whose sentences have no spaces to be known by.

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
                                       cell.find_first_not_of("0123456789.,:[] ") == std::string_view::npos);
    profile.punctuated += punctuated;
    profile.times += parse_time(cell).has_value();
    const char32_t first = text::to_utf32(cell.substr(0, 4))[0];
    profile.other_script += first >= U'Ͱ' && text::is_letter(first);
    profile.unspaced += text::is_unspaced(first);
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
  // In a few rows no name need repeat, but then it must not be a sentence in another script.
  const bool few_names = candidate.filled < kFewRows && candidate.other_script == 0 && text.unspaced == 0;
  const bool may_be_names = candidate.repeats() || few_names || candidate.distinct < text.distinct;
  return may_be_names && candidate.sentences == 0 && text.mostly(text.sentences);
}

/// Whether a column of numbers rises with the length of its row, as durations and counts of words do.
bool follows_text_length(const std::vector<const Record*>& rows, int column) {
  constexpr double kMinCorrelation = 0.6;
  double x = 0;
  double y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (const Record* row : rows) {
    const double number = parse_number(row->cell(column)).value_or(0);
    const auto length = static_cast<double>(std::ranges::max(row->cells, {}, &std::string::size).size());
    x += number;
    y += length;
    xx += number * number;
    yy += length * length;
    xy += number * length;
  }
  const auto count = static_cast<double>(rows.size());
  return count * xy - x * y > kMinCorrelation * std::sqrt((count * xx - x * x) * (count * yy - y * y));
}

/// Takes two neighbouring columns of times out of `others`, if there are such.
void take_time_columns(std::vector<Profile>& others, const Profile& audio,
                       const std::vector<const Record*>& rows, Columns& columns) {
  const bool files_repeat = audio.distinct * 4 <= audio.filled * 3;
  for (std::size_t index = others.size() < 3 ? 0 : others.size() - 1; index-- > 0;) {
    const Profile& first = others[index];
    const Profile& second = others[index + 1];
    if (!first.mostly(first.times) || !second.mostly(second.times)) continue;
    std::size_t rising = 0;
    std::size_t decimals = 0;
    for (const Record* row : rows) {
      rising += parse_time(row->cell(first.column)) < parse_time(row->cell(second.column));
      decimals += !is_integer(row->cell(first.column)) && !is_integer(row->cell(second.column));
    }
    const bool is_end = rising * 4 >= rows.size() * 3;
    // With a file for each row, whole numbers are more likely a speaker and a length.
    if (!files_repeat && (!is_end || decimals * 2 <= rows.size())) continue;
    // After a start and an end, a third number is their difference or a speaker.
    if (!is_end && index > 0 && others[index - 1].mostly(others[index - 1].times) &&
        !others[index - 1].repeats())
      continue;
    columns.start = first.column;
    (is_end ? columns.end : columns.duration) = second.column;
    std::erase_if(others, [&, last = second.column](const Profile& p) {
      return p.column == columns.start || p.column == last;
    });
    return;
  }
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
    std::vector<Profile> doubtful;
    for (const Profile& profile : others) {
      if (!profile.mostly(profile.integers)) continue;
      if (profile.repeats() || profile.filled < kFewRows) {
        labels.push_back(profile);
      } else if (!follows_text_length(rows, profile.column)) {
        doubtful.push_back(profile);
      }
    }
    // Many speakers with a clip or two each; or, with no number twice, perhaps the numbers of the rows.
    if (labels.empty() && doubtful.size() == 1 && doubtful[0].distinct < doubtful[0].filled) {
      labels = doubtful;
    } else if (labels.empty() && !doubtful.empty() && doubtful[0].column > columns.audio) {
      columns.unexplained = doubtful[0].column;
    }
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
  for (const auto& [column, name] : {std::pair{audio, "id"},
                                     {text, "text"},
                                     {normalized, "normalized"},
                                     {speaker, "speaker"},
                                     {start, "start"},
                                     {end, "end"},
                                     {duration, "duration"}}) {
    if (column >= 0) names[column] = name;
  }
  return fmt::format("[\"{}\"]", fmt::join(names, "\", \""));
}

Columns named_columns(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto holds_name = [&](Names titles) { return find_title({key_name(name)}, titles) == 0; };
    const auto roles = {kAudioTitles, kTextTitles,    kNormalizedTitles,
                        kPhoneTitles, kSpeakerTitles, kIgnoredTitles};
    const auto holds_time = [&](Names titles) {
      return find_time_title({key_name(name)}, titles).column == 0;
    };
    const auto times = {kStartTitles, kEndTitles, kDurationTitles};
    if (std::ranges::none_of(roles, holds_name) && std::ranges::none_of(times, holds_time)) {
      throw io::InputError(
          fmt::format(R"(data.columns has the unknown name {}; use "id", "text", "normalized", "speaker", )"
                      R"("start", "end", "duration" or "ignore")",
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
                  find_title(keys, kNormalizedTitles), find_title(keys, kSpeakerTitles)};
  columns.count = static_cast<int>(keys.size());
  if (columns.text < 0) std::swap(columns.text, columns.normalized);
  if (const int phone_column = find_title(keys, kPhoneTitles);
      phone_column >= 0 && (phones || columns.text < 0)) {
    columns.text = phone_column;
    columns.normalized = -1;
  }
  if (columns.audio < 0 || columns.text < 0) return std::nullopt;
  find_time_titles(keys, columns);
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
  const Profile files = *audio;
  profiles.erase(audio);
  take_time_columns(profiles, files, rows, columns);
  if (!assign_roles(profiles, rows, columns)) {
    const auto fullest = std::ranges::max_element(
        rows, {}, [&](const Record* row) { return std::min(row->width(), columns.count); });
    refuse(**fullest, columns.count, name_for_errors);
  }
  return columns;
}

}  // namespace tacodca::corpus
