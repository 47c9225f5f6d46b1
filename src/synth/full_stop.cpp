#include "synth/full_stop.h"

#include <algorithm>

#include "text/unicode.h"

namespace tacodca::synth {
namespace {

constexpr std::u32string_view kClauseMarks = U",;:-‐–—、，；：";
/// Longer sentences stop at a clause mark by themselves, and sound better for keeping it.
constexpr std::ptrdiff_t kFewTokens = 24;

/// Whether a token's symbol has a character for which `test` holds.
template <class Test>
auto has_character(const text::Frontend& frontend, Test test) {
  return [&frontend, test](std::int32_t id) {
    return std::ranges::any_of(text::to_utf32(frontend.symbols().names().at(id)), test);
  };
}

auto has_one_of(const text::Frontend& frontend, std::u32string_view characters) {
  return has_character(frontend, [characters](char32_t c) { return text::is_any_of(c, characters); });
}

}  // namespace

int skipped_tokens(const text::Frontend& frontend, const text::SpeechPiece& sentence) {
  const std::vector<std::int32_t>& ids = sentence.ids;
  const auto word = std::ranges::find_if(ids, has_character(frontend, text::is_word_character));
  // Among given phones, a dot parts syllables.
  if (frontend.settings().input == "phones" || word == ids.end()) return 0;
  return static_cast<int>(
      ids.rend() - std::find_if(std::reverse_iterator(word), ids.rend(), has_one_of(frontend, U".… -‐–—")));
}

std::vector<std::int32_t> with_full_stop(const text::Frontend& frontend, const text::SpeechPiece& sentence) {
  std::vector<std::int32_t> ids(sentence.ids.begin() + skipped_tokens(frontend, sentence),
                                sentence.ids.end());
  if (frontend.settings().input == "phones" || ids.empty()) return ids;
  const auto marks =
      std::find_if(ids.rbegin(), ids.rend(), has_character(frontend, text::is_word_character)).base();
  const bool waits = marks - ids.begin() < kFewTokens && sentence.pause != text::Pause::kClause &&
                     std::any_of(marks, ids.end(), has_one_of(frontend, kClauseMarks)) &&
                     std::none_of(marks, ids.end(), has_one_of(frontend, U"?!？！"));
  for (const char* name : {".", "。", "।"}) {
    const auto full_stop = frontend.symbols().find(name);
    if (!full_stop || (marks != ids.end() && !waits)) continue;
    ids.erase(marks, ids.end());
    ids.push_back(*full_stop);
    return ids;
  }
  if (ids.end() - marks > 2) ids.erase(marks + 1, ids.end() - 1);
  return ids;
}

}  // namespace tacodca::synth
