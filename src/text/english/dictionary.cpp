// The table is searched where it lies, so that nothing is loaded at start-up. It holds:
// - the symbols that readings are written in, as UTF-8 with bars between;
// - the offset of each block of rows, which are sorted by word;
// - the blocks. A row is a word and its readings, each stored as the length that it shares with the row
// before,
//   the length of the rest, and the rest. Readings have a byte for each symbol, and each ends in its label.

#include "text/english/dictionary.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "text/english/data.h"
#include "text/unicode.h"

namespace tacodca::text::english {
namespace {

class WordTable {
 public:
  WordTable() {
    ByteReader reader{dictionary_bytes()};
    symbols_ = split(reader.take(reader.take_count()), '|');
    offsets_ = reader.take_array<std::uint32_t>(reader.take_count());
    blocks_ = reader.rest;
  }

  struct Row {
    std::string word;
    std::string codes;
  };

  /// The last row before `key`, the first that is not, and the one after that.
  std::array<Row, 3> rows_around(std::string_view key) const {
    const auto blocks = std::views::iota(std::size_t{1}, offsets_.size());
    const auto next = std::ranges::partition_point(blocks, [&](std::size_t block) {
      ByteReader reader{blocks_.substr(offsets_[block] + 1)};
      return reader.take(reader.take_count<std::uint8_t>()) < key;
    });
    ByteReader reader{blocks_.substr(offsets_[next - blocks.begin()])};
    std::array<Row, 3> rows;
    for (; rows[1].word < key && !reader.rest.empty(); advance(reader, rows[1])) rows[0] = rows[1];
    advance(reader, rows[2] = rows[1]);
    return rows;
  }

  std::vector<std::string> words() const {
    std::vector<std::string> words;
    Row row;
    for (ByteReader reader{blocks_}; !reader.rest.empty(); words.push_back(row.word)) advance(reader, row);
    return words;
  }

  Entry entry_of(const Row& row) const {
    std::string readings;
    for (const char code : row.codes) readings += symbols_[static_cast<std::uint8_t>(code)];
    Entry entry;
    for (const std::string_view reading : split(readings, ' ')) {
      std::u32string ipa = to_utf32(reading.substr(0, reading.size() - 1));
      if (entry.usual.empty()) {
        entry = {static_cast<WordKind>(reading.back()), std::move(ipa)};
      } else {
        entry.others.emplace_back(reading.back(), std::move(ipa));
      }
    }
    return entry;
  }

 private:
  static void advance(ByteReader& reader, Row& row) {
    for (std::string* field : {&row.word, &row.codes}) {
      if (reader.rest.empty()) return;
      field->resize(reader.take_count<std::uint8_t>());
      field->append(reader.take(reader.take_count<std::uint8_t>()));
    }
  }

  std::vector<std::string_view> symbols_;
  PackedArray<std::uint32_t> offsets_;
  std::string_view blocks_;
};

const WordTable& word_table() {
  static const WordTable kTable;
  return kTable;
}

}  // namespace

const std::u32string& Entry::reading(char label) const {
  const auto found = std::ranges::find(others, label, &std::pair<char, std::u32string>::first);
  return found == others.end() ? usual : found->second;
}

std::optional<Entry> find_entry(std::u32string_view word, Accent accent) {
  const std::string key = (accent == Accent::kBritish ? "~" : "") + to_utf8(word);
  const auto rows = word_table().rows_around(key);
  return !word.empty() && rows[1].word == key ? std::optional(word_table().entry_of(rows[1])) : std::nullopt;
}

std::vector<std::string> dictionary_words() {
  std::vector<std::string> words = word_table().words();
  std::erase_if(words, [](const std::string& word) { return word.starts_with('~'); });
  return words;
}

std::vector<std::u32string> readings_beside(std::u32string_view word, std::size_t shared_letters) {
  const std::string key = to_utf8(word);
  const auto rows = word_table().rows_around(key);
  std::vector<std::u32string> readings;
  for (const WordTable::Row& row : {rows[0], rows[rows[1].word == key ? 2 : 1]}) {
    if (key.size() >= shared_letters && row.word.starts_with(key.substr(0, shared_letters)))
      readings.push_back(word_table().entry_of(row).usual);
  }
  return readings;
}

}  // namespace tacodca::text::english
