// parse_lexicon: CMUdict, Kaldi and MFA dictionaries, and tables saved by spreadsheets.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_map>

#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"
#include "text/alphabets.h"
#include "text/lexicon.h"
#include "text/lexicon_rows.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Text = std::u32string_view;
using Row = LexiconRow;
constexpr std::size_t kNone = Text::npos;

/// Which cells hold what, according to a header.
struct Columns {
  std::size_t word = 0;
  std::size_t pronunciation = 1;
  bool is_respelling = false;
};

std::optional<Columns> columns_named_by(const Row& row) {
  const auto column = [&](std::initializer_list<Text> names) {
    const auto is_named = [&](Text cell) { return std::ranges::find(names, lowercase(cell)) != names.end(); };
    return static_cast<std::size_t>(std::ranges::find_if(row.cells, is_named) - row.cells.begin());
  };
  const std::size_t word =
      column({U"word", U"words", U"term", U"grapheme", U"graphemes", U"spelling", U"text"});
  const std::size_t phones =
      column({U"phones", U"phonemes", U"phoneme", U"pronunciation", U"ipa", U"arpabet", U"transcription"});
  const std::size_t respelling = column({U"respelling", U"alias"});
  const std::size_t none = row.cells.size();
  if (row.is_respelling || word == none || std::min(phones, respelling) == none) return std::nullopt;
  return Columns{word, phones != none ? phones : respelling, phones == none};
}

/// Kaldi and MFA put probabilities between a word and its phones.
Text without_probabilities(Text text) {
  while (true) {
    const std::size_t end = text.find_first_not_of(U"0123456789.");
    if (at(text, end) != ' ' || end < 3 || text[1] != '.') return text;
    text.remove_prefix(end + 1);
  }
}

/// "/ɹɛd/, /ɹid/", "[ɹɛd]" and "{R EH1 D}" give what is inside the first pair.
Text without_brackets(Text phones) {
  const std::size_t kind = Text(U"/[{").find(at(phones, 0));
  const std::size_t close = kind == kNone ? kNone : phones.find(U"/]}"[kind], 1);
  if (close == kNone || (close + 1 < phones.size() && phones[close + 1] != ',')) return phones;
  return trim_spaces(phones.substr(1, close - 1));
}

/// CMUdict writes a word's second pronunciation as WORD(2).
Text without_variant_number(Text word) {
  const std::size_t open = word.find_last_not_of(U"0123456789", word.size() - 2);
  const bool numbered =
      word.ends_with(')') && open != kNone && open > 0 && open + 2 < word.size() && word[open] == '(';
  return numbered ? trim_spaces(word.substr(0, open)) : word;
}

bool has_lower_case_run(Text text, int length) {
  int run = 0;
  for (const char32_t c : text) {
    run = c >= 'a' && c <= 'z' ? run + 1 : 0;
    if (run == length) return true;
  }
  return false;
}

/// Every cell after the word, which may each hold one phone; nothing if they hold more.
std::optional<std::u32string> untitled_pronunciation(const Row& row) {
  constexpr std::size_t kLongestPhone = 4;
  std::u32string joined;
  for (std::size_t i = 1; i < row.cells.size(); ++i) joined += (i > 1 ? U" " : U"") + row.cells[i];
  if (row.is_respelling) return joined;
  const Text phones = without_probabilities(joined);
  const auto is_one_phone = [](Text cell) {
    return (cell.size() <= kLongestPhone && cell.find(' ') == kNone) || is_digit(cell[0]);
  };
  const bool is_one_cell = phones.size() <= row.cells.back().size();
  if (!is_one_cell && !std::all_of(row.cells.begin() + 1, row.cells.end(), is_one_phone)) return std::nullopt;
  return std::u32string(phones);
}

LexiconEntry entry_in(Row row, const std::optional<Columns>& header, bool others_have_separators,
                      const std::filesystem::path& file) {
  const auto refuse = [&](const std::string& message) { throw io::InputError(file, row.line, message); };
  Columns columns{.is_respelling = row.is_respelling};
  if (header && !row.is_respelling) {
    columns = *header;
  } else {
    if (row.cells.size() > 2) std::erase(row.cells, U"");
    row.cells.resize(std::max<std::size_t>(row.cells.size(), 2));
    const auto phones = untitled_pronunciation(row);
    if (!phones) refuse("there are more than two columns; add a header that names \"word\" and \"phones\"");
    row.cells[1] = *phones;
  }
  row.cells.resize(std::max({row.cells.size(), columns.word + 1, columns.pronunciation + 1}));
  const std::u32string written = tidy(row.cells[columns.word]);
  const std::u32string& spoken = row.cells[columns.pronunciation];
  const Text word = without_variant_number(trim_spaces(written));
  const std::u32string pronunciation(columns.is_respelling ? trim_spaces(tidy(spoken))
                                                           : without_brackets(spoken));

  if (word.size() > kMaxLexiconWordLength || pronunciation.size() > kMaxPronunciationLength) {
    refuse(fmt::format("a word may have {} characters and a pronunciation {}; write one entry on each line",
                       kMaxLexiconWordLength, kMaxPronunciationLength));
  }
  if (word.empty()) refuse("a pronunciation has no word before it");
  if (pronunciation.empty()) {
    refuse(
        fmt::format("\"{}\" has no pronunciation; add one after a tab, or begin the line with # to skip it",
                    to_utf8(word)));
  }
  // X-SAMPA marks stress with a quote, so only in ARPAbet is an open one surely a cell that runs on.
  if ((pronunciation.starts_with('"') && is_arpabet(pronunciation)) ||
      (word.starts_with('"') && row.only_spaces && others_have_separators && !is_arpabet(pronunciation))) {
    refuse("a quoted cell does not end on its line; remove the line break from it");
  }
  // A title, or an entry of several words, cut at its first space.
  const bool is_wordy = is_arpabet(pronunciation)
                            ? has_lower_case_run(pronunciation, 3)
                            : others_have_separators && has_lower_case_run(pronunciation, 5);
  if (row.only_spaces && is_wordy) {
    refuse(
        fmt::format("\"{}\" does not look like phones; put a tab before the phones, write a respelling as "
                    "word -> respelling, or begin a title with #",
                    to_utf8(pronunciation)));
  }
  return {to_utf8(word), to_utf8(pronunciation), columns.is_respelling};
}

/// Ranks a word's pronunciations: by probability, and then by the number of phones. An aligner's dictionary
/// often lists a clipped one first. CMUdict numbers the less usual ones.
using Merit = std::pair<double, std::size_t>;

Merit merit_of(const Row& row, const LexiconEntry& entry) {
  const auto is_numbered = [](Text cell) { return without_variant_number(cell) != cell; };
  if (std::ranges::any_of(row.cells, is_numbered)) return {-1, 0};
  double probability = 0;
  for (const std::u32string& cell : row.cells) {
    if (at(cell, 1) != '.' || !is_any_of(cell[0], U"01") || to_utf8(cell) == entry.word) continue;
    const std::string number = to_utf8(cell);
    std::from_chars(number.data(), number.data() + number.size(), probability);
    break;
  }
  return {probability, spaced_tokens(to_utf32(entry.pronunciation)).size()};
}

}  // namespace

std::vector<LexiconEntry> parse_lexicon(std::string_view text, const std::filesystem::path& file) {
  std::vector<Row> rows = split_lexicon_rows(text);

  // What stands above a header is a title.
  constexpr std::size_t kMaxTitleRows = 5;
  std::optional<Columns> header;
  for (std::size_t i = 0; i < rows.size() && i <= kMaxTitleRows && !header; ++i) {
    header = columns_named_by(rows[i]);
    if (header) rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
  const bool have_separators = 2 * std::ranges::count(rows, false, &Row::only_spaces) >= std::ssize(rows);

  std::vector<LexiconEntry> entries;
  std::unordered_map<std::string, std::pair<std::size_t, Merit>> seen;
  std::size_t reversed = 0;
  for (const Row& row : rows) {
    if (columns_named_by(row)) continue;  // The header again, where two files were joined.
    LexiconEntry entry = entry_in(row, header, have_separators, file);
    const Merit merit = merit_of(row, entry);
    const auto [earlier, is_new] = seen.try_emplace(entry.word, entries.size(), merit);
    if (!is_new) {
      auto& [index, best] = earlier->second;
      if (entry.is_respelling || entries[index].is_respelling || merit <= best) continue;
      entries[index] = std::move(entry);
      best = merit;
      continue;
    }
    if (!entry.is_respelling && is_surely_phones(to_utf32(entry.word)) &&
        !is_surely_phones(to_utf32(entry.pronunciation)))
      ++reversed;
    entries.push_back(std::move(entry));
  }
  if (entries.empty()) throw io::InputError(file, "has no entries; add some, or do without a lexicon");
  if (!header && 2 * reversed > entries.size()) {
    throw io::InputError(file,
                         "the phones seem to come before the words; swap the columns, or add a header that "
                         "names \"phones\" and \"word\"");
  }
  return entries;
}

std::vector<LexiconEntry> read_lexicon(const std::filesystem::path& file, std::string_view encoding,
                                       std::string_view setting) {
  if (file.empty()) return {};
  const std::string bytes = io::read_file(file, kMaxLexiconBytes);
  return parse_lexicon(io::decode_text(bytes, file, encoding, setting), file);
}

}  // namespace tacodca::text
