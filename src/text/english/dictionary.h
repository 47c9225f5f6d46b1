#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/english/sounds.h"

namespace tacodca::text::english {

enum class WordKind : char {
  kCommon = 'c',
  kName = 'n',  ///< Also the inflections and rare words that only the CMU dictionary has.
  kAcronym = 'a',
};

struct Entry {
  WordKind kind = WordKind::kCommon;
  std::u32string usual;
  /// A homograph's other readings, each under a label of data/words.tsv, such as 'V' for the verb.
  std::vector<std::pair<char, std::u32string>> others;

  /// The usual reading, if there is none with this label.
  const std::u32string& reading(char label) const;
};

/// `word` is in lower case. The British dictionary is the smaller, and has few names.
std::optional<Entry> find_entry(std::u32string_view word, Accent accent = Accent::kAmerican);

/// Every word of the American dictionary, in order.
std::vector<std::string> dictionary_words();

/// The usual American readings of the word before `word` and the word after it in alphabetical order, if they
/// begin with the same `shared_letters`.
std::vector<std::u32string> readings_beside(std::u32string_view word, std::size_t shared_letters);

}  // namespace tacodca::text::english
