#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/phones.h"

namespace tacodca::text {

inline constexpr std::size_t kMaxLexiconBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxLexiconWordLength = 100;
inline constexpr std::size_t kMaxPronunciationLength = 1000;

struct LexiconEntry {
  std::string word;  ///< One word or several.
  std::string pronunciation;
  bool is_respelling = false;  ///< Ordinary writing, not phones.

  bool operator==(const LexiconEntry&) const = default;
};

/// Reads UTF-8 text in any of the forms in docs/text.md. Throws io::InputError with `file` and the line.
std::vector<LexiconEntry> parse_lexicon(std::string_view text, const std::filesystem::path& file);

/// The same from a file. An empty path gives no entries. Errors advise `setting` to name the encoding.
std::vector<LexiconEntry> read_lexicon(const std::filesystem::path& file, std::string_view encoding = "auto",
                                       std::string_view setting = "text.lexicon_encoding");

/// Replaces whole words. The longest match wins, then the one in the same letter case, then the first.
class Lexicon {
 public:
  explicit Lexicon(std::vector<LexiconEntry> entries);

  enum class Pass {
    kBeforeNormalizing,  ///< Respellings, and entries that no dictionary has, such as "R2D2" or "Henry VIII".
    kAfterNormalizing,   ///< All phones.
  };

  /// `text` is the output of `tidy`. With `parts_possessives`, "Lee's" matches "Lee" and leaves "'s".
  std::vector<Segment> apply(std::u32string_view text, Pass pass, bool parts_possessives = false) const;

  /// How many entries the word has, in any letter case.
  std::size_t count(std::u32string_view word) const;

  const std::vector<LexiconEntry>& entries() const { return entries_; }

 private:
  struct Match {
    const LexiconEntry* entry = nullptr;
    std::size_t end = 0;
  };

  const LexiconEntry* find(std::u32string_view word) const;
  Match longest_match(std::u32string_view text, std::size_t begin, Pass pass, bool parts_possessives) const;
  std::u32string phones_of_letter_a() const;

  std::vector<LexiconEntry> entries_;
  std::unordered_map<std::u32string, std::vector<std::size_t>> by_lower_case_;
  std::size_t longest_word_ = 0;
};

}  // namespace tacodca::text
