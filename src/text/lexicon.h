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
  std::string word;  ///< Or several words.
  std::string pronunciation;
  bool is_respelling = false;  ///< Ordinary writing, not phones.

  bool operator==(const LexiconEntry&) const = default;
};

/// Reads UTF-8 text in any of the forms in docs/text.md. Throws io::InputError with `file` and the line.
std::vector<LexiconEntry> parse_lexicon(std::string_view text, const std::filesystem::path& file);

/// Replaces whole words. The longest match wins, then the one in the same letter case, then the first.
class Lexicon {
 public:
  explicit Lexicon(std::vector<LexiconEntry> entries);

  /// `text` is the output of `tidy`.
  std::vector<Segment> apply(std::u32string_view text, bool with_respellings) const;

  const std::vector<LexiconEntry>& entries() const { return entries_; }

 private:
  const LexiconEntry* find(std::u32string_view word) const;

  std::vector<LexiconEntry> entries_;
  std::unordered_map<std::u32string, std::vector<std::size_t>> by_lower_case_;
  std::size_t longest_word_ = 0;
};

}  // namespace tacodca::text
