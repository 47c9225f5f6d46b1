#include "text/words.h"

#include <algorithm>
#include <array>
#include <utility>

#include "text/icu.h"
#include "text/nearest.h"
#include "text/phones.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// Parts at spaces, but keeps phones in braces together. In a script without spaces ICU finds the words.
std::vector<std::string> written_words(std::string_view raw) {
  const std::u32string text = to_utf32(raw);
  std::vector<std::size_t> breaks;
  if (std::ranges::any_of(text, is_unspaced)) breaks = icu_breaks(text, UBRK_WORD);
  std::vector<std::string> words{""};
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t close = closing_brace(text, i);
    const std::size_t last = close == std::u32string::npos ? i : close;
    const bool begins_word = is_space(text[i]) || (is_unspaced(text[i]) && is_letter(text[i]) &&
                                                   std::ranges::binary_search(breaks, i));
    if (begins_word && !words.back().empty()) words.emplace_back();
    if (!is_space(text[i])) words.back() += to_utf8(text.substr(i, last + 1 - i));
    i = last;
  }
  return words;
}

/// For each of `actual`, the index in `expected` that it stands for, by the fewest edits. Only a band around
/// the best path so far is searched, so the cost is linear.
std::vector<int> match_tokens(const std::vector<std::string>& actual,
                              const std::vector<std::string>& expected) {
  constexpr int kBand = 128;
  constexpr int kFar = 1 << 28;
  struct Row {  // costs[j] is that of the tokens so far against the first `first + j` expected.
    int first = 0;
    std::array<int, kBand> costs{};
    int cost(int taken) const {
      return taken >= first && taken < first + kBand ? costs[taken - first] : kFar;
    }
    int best() const { return first + static_cast<int>(std::ranges::min_element(costs) - costs.begin()); }
  };
  const auto count = static_cast<int>(expected.size());
  std::vector<Row> rows(actual.size() + 1);
  const auto by_pairing = [&](std::size_t i, int taken) {
    return taken == 0 ? kFar : rows[i - 1].cost(taken - 1) + (actual[i - 1] == expected[taken - 1] ? 0 : 1);
  };
  for (int j = 0; j < kBand; ++j) rows[0].costs[j] = j;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    Row& row = rows[i];
    row.first = std::max(rows[i - 1].first, rows[i - 1].best() - kBand / 2);
    for (int taken = row.first; taken < row.first + kBand; ++taken) {
      row.costs[taken - row.first] =
          taken > count
              ? kFar
              : std::min({by_pairing(i, taken), rows[i - 1].cost(taken) + 1, row.cost(taken - 1) + 1});
    }
  }

  std::vector<int> matches(actual.size());
  int taken = rows.back().cost(count) < kFar ? count : rows.back().best();
  for (std::size_t i = actual.size(); i > 0; --i) {
    while (rows[i].cost(taken) == rows[i].cost(taken - 1) + 1 && rows[i].cost(taken) != by_pairing(i, taken))
      --taken;
    matches[i - 1] = std::max(0, taken - 1);
    if (rows[i].cost(taken) == by_pairing(i, taken)) --taken;
  }
  return matches;
}

}  // namespace

std::vector<Word> find_words(const Frontend& frontend, const SpeechPiece& piece) {
  // A word alone is read nearly as it is in its sentence, which is enough to find it there.
  const std::vector<std::string> written = written_words(piece.raw);
  const bool has_spaces = std::ranges::count(piece.tokens, " ") > 0;
  std::vector<std::string> expected;
  std::vector<std::size_t> owners;
  for (std::size_t word = 0; word < written.size(); ++word) {
    if (word > 0 && has_spaces) expected.emplace_back(" ");
    Cleaned alone = frontend.clean(written[word]);
    fit_to_voice(frontend, alone);
    std::ranges::move(alone.tokens, std::back_inserter(expected));
    owners.resize(expected.size(), word);
  }
  if (expected.empty()) return {};

  std::vector<Word> words;
  std::size_t last_owner = written.size();
  const std::vector<int> matches = match_tokens(piece.tokens, expected);
  for (int token = 0; token < std::ssize(matches); ++token) {
    if (!Cleaned{.tokens = {piece.tokens[token]}}.has_speech()) continue;
    const std::size_t owner = owners[matches[token]];
    if (std::exchange(last_owner, owner) != owner) words.push_back({written[owner], token});
    words.back().end_token = token + 1;
  }
  return words;
}

}  // namespace tacodca::text
