#include <algorithm>
#include <functional>

#include "onnx/parts.h"
#include "text/unicode.h"

namespace tacodca::onnx {
namespace {

/// This bounds the decoder's loop and the host's memory. It is about twelve minutes of speech.
constexpr std::int64_t kMaxTokens = 10000;

Value kept(const Value& values, const Value& condition) { return op("Compress", {values, condition}); }

/// The patterns of a Spelling as tables. A state under `prefixes` is the start of a longer pattern, and any
/// other is a finished match: `prefixes` and the number of its rule. Rule 0 skips a code point.
struct Trie {
  explicit Trie(const Spelling& spelling) : firsts(spelling.ids.size()), columns(spelling.ids.size()) {
    std::map<std::u32string, std::int64_t> states;
    std::map<char32_t, std::int64_t> followers;
    for (const auto& [pattern, rule] : spelling.rules) {
      for (std::size_t length = 1; length < pattern.size(); ++length) {
        states.emplace(pattern.substr(0, length), std::ssize(states));
        followers.emplace(pattern[length], std::ssize(followers) + 1);
      }
      depth = std::max(depth, std::ssize(pattern));
      widest = std::max(widest, std::ssize(rule.symbols));
    }
    prefixes = std::ssize(states);
    width = std::ssize(followers) + 1;
    symbols.resize(widest);
    std::map<std::u32string, std::int64_t> matches;
    for (const auto& [pattern, rule] : spelling.rules) {
      matches[pattern] = prefixes + std::ssize(lengths);
      lengths.push_back(std::ssize(pattern) - rule.lookahead);
      symbols.insert(symbols.end(), rule.symbols.begin(), rule.symbols.end());
      symbols.resize(lengths.size() * widest);
    }

    const auto longest_match = [&](std::u32string read) {
      while (!read.empty() && !matches.contains(read)) read.pop_back();
      return read.empty() ? prefixes : matches[read];
    };
    const auto state_after = [&](const std::u32string& read) {
      return states.contains(read) ? states[read] : longest_match(read);
    };
    for (const auto& [c, id] : spelling.ids) firsts[id] = state_after({c});
    for (const auto& [c, column] : followers) columns[spelling.ids.at(c)] = column;
    nexts.resize((prefixes + 1) * width);
    for (const auto& [prefix, state] : states) {
      nexts[state * width] = longest_match(prefix);
      for (const auto& [c, column] : followers) nexts[state * width + column] = state_after(prefix + c);
    }
  }

  std::int64_t prefixes = 0;
  std::int64_t depth = 1;  // The longest pattern.
  Ints firsts;             // The state after each id that begins a match.
  Ints columns;            // Each id's column of `nexts`; 0 for those that only begin patterns.
  std::int64_t width = 0;
  Ints nexts;       // [prefixes + 1, width]. The last row is for finished matches, and is not used.
  Ints lengths{1};  // The code points that each rule takes.
  std::int64_t widest = 1;
  Ints symbols;  // [rules, widest], with padding.
};

/// The rule that matches at each of the first `count` places of `ids`.
Value match_everywhere(const Value& ids, const Value& count, const Trie& trie) {
  Graph& graph = *ids.graph;
  const Value columns = graph.look_up(trie.columns, ids);
  Loop loop(graph);
  Value& states = loop.carry(graph.look_up(trie.firsts, slice(ids, 0, count)));
  const Value offset = loop.begin(graph.constant({trie.depth})) + 1;
  const Value cells =
      op("Min", {states, trie.prefixes}) * trie.width + slice(columns, offset, count + offset);
  states = where(states < trie.prefixes, graph.look_up(trie.nexts, cells), states);
  return reshape(slice(loop.end(offset < trie.depth, {states})[0], -1, kEnd), {-1}) - trie.prefixes;
}

/// Leaves out each space that begins or ends the text, or comes before a space, a comma or a full stop.
Value without_stray_spaces(const Value& padded, const text::SymbolTable& table) {
  const std::optional<std::int32_t> space = table.find(" ");
  if (!space) return padded;
  Ints closes;
  for (const std::string& name : table.names())
    closes.push_back(name.empty() || name == " " || name == "," || name == "." ? 1 : 0);
  const Value symbols = concat({kept(padded, padded > 0), Ints{0}});
  const Value is_text = !equal(symbols, *space);
  const Value has_begun = running_sum(cast(is_text, Type::kInt64), 0) > 0;
  const Value next = concat({slice(symbols, 1, kEnd), Ints{0}});
  return kept(symbols, is_text || (has_begun && padded.graph->look_up(closes, next) < 1));
}

}  // namespace

Value rewrite(const Value& ids, const Spelling& spelling, const text::SymbolTable& symbols) {
  Graph& graph = *ids.graph;
  const Trie trie(spelling);
  const Value text = concat({Ints{spelling.ids.at(' ')}, kept(ids, ids >= std::ssize(kReservedPoints))});
  const Value count = size(text);
  const Value rules =
      match_everywhere(concat({text, Ints(trie.depth, spelling.ids.at(kEndPoint))}), count, trie);

  Loop loop(graph);
  Value& place = loop.carry(graph.constant({0}));
  loop.begin(count);
  const Value rule = op("Gather", {rules, place});
  place = place + graph.look_up(trie.lengths, rule);
  const Value applied = loop.end(place < count, {rule})[0];
  return without_stray_spaces(reshape(graph.look_up(trie.symbols, applied, trie.widest), {-1}), symbols);
}

Sentence close_sentence(const Value& symbols, const text::Frontend& frontend) {
  constexpr std::int64_t kFewTokens = 24;
  Graph& graph = *symbols.graph;
  // Among given phones, any sign may be one.
  const bool has_marks = frontend.settings().input != "phones";
  std::int64_t full_stop = text::kPaddingId;
  for (const char* mark : {".", "。", "।"}) {
    if (has_marks && full_stop == text::kPaddingId)
      full_stop = frontend.symbols().find(mark).value_or(full_stop);
  }
  const Value given = kept(symbols, symbols > 0);
  const Value count = size(given);
  const Value all = graph.checked(
      concat({given, Ints{full_stop}}), count < kMaxTokens + 1,
      "the text has over " + std::to_string(kMaxTokens) + " symbols; give it a sentence at a time");
  const Value places = range(count + 1);

  const auto holds = [&](const std::function<bool(char32_t)>& test) {
    Ints table;
    for (const std::string& name : frontend.symbols().names())
      table.push_back(std::ranges::any_of(text::to_utf32(name), test) ? 1 : 0);
    return graph.look_up(table, all) > 0;
  };
  const auto holds_one_of = [&](std::u32string_view marks) {
    return holds([&](char32_t c) { return has_marks && text::is_any_of(c, marks); });
  };
  // One past the last place where a condition is true, or 0.
  const auto end_of = [&](const Value& condition) {
    return op("ReduceMax", {where(condition, places + 1, 0)});
  };

  const Value is_spoken = holds([&](char32_t c) { return !has_marks || text::is_word_character(c); });
  const Value first_word = op("ArgMax", {cast(is_spoken, Type::kFloat)});
  const Value start = end_of(places < first_word && holds_one_of(U".… -‐–—"));
  const Value words_end = end_of(is_spoken);
  const Value has_speech = words_end > 0;
  const Value waits = words_end - start < kFewTokens && slice(all, -1, kEnd) > 0 &&
                      end_of(holds_one_of(U",;:-‐–—、，；：")) > words_end &&
                      words_end >= end_of(holds_one_of(U"?!？！"));
  // Where there is no mark, the first after the words is the full stop that was added.
  const Value closes =
      (waits && equal(places, count)) || (!waits && (equal(places, words_end) || equal(places, count - 1)));
  const Value stays = places >= start && (places < words_end || closes) && (all > 0 || !has_speech);
  return {graph.named("symbols", kept(all, stays)), has_speech};
}

}  // namespace tacodca::onnx
