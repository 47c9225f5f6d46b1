#include "check/transcripts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "corpus/annotations.h"
#include "corpus/string_tools.h"
#include "io/hash.h"
#include "io/parallel.h"
#include "io/progress.h"
#include "text/doubts.h"
#include "text/nearest.h"

namespace tacodca::corpus {
namespace {

/// Tokens as strings take 32 bytes each, so only this many rows are held in that form at once.
constexpr std::size_t kRowsAtOnce = 2048;
/// A rare symbol is seen fewer times than this, in a corpus with kTokensPerRareSymbol for each of those.
constexpr std::size_t kRareCount = 5;
constexpr std::size_t kTokensPerRareSymbol = 500;

/// Numbers symbols as they are met; the table's own ids are known only after the last row.
class SymbolCounter {
 public:
  std::int32_t add(const std::string& symbol, const Row& row) {
    const auto [entry, is_new] = numbers_.try_emplace(symbol, static_cast<std::int32_t>(symbols.size()));
    if (is_new) symbols.push_back({symbol, 0, row.file, row.line});
    ++symbols[entry->second].count;
    return entry->second;
  }

  std::vector<SymbolSummary> symbols;

 private:
  std::unordered_map<std::string, std::int32_t> numbers_;
};

/// Adds a problem for a tag such as [laughs]. False if the row is to be left out.
bool judge_annotations(const Row& row, const text::Frontend& frontend, std::vector<Problem>& problems) {
  const std::string& input = frontend.settings().input;
  if (input == "phones") return true;  // Each is one token there.
  std::optional<Annotation> doubtful;
  for (auto tag = find_annotation(row.text); tag; tag = find_annotation(row.text, tag->position + 1)) {
    if (!tag->names_a_sound) {
      if (!doubtful && tag->text[0] == '[') doubtful = tag;
      continue;
    }
    const std::string message = fmt::format(
        "{} names a sound, and would be learnt as a word; remove the tag and the sound{}", excerpt(tag->text),
        input == "characters" ? ", or make it one token with braces, as in {laughs}" : "");
    // A run that began with such rows goes on with them.
    const bool is_learnt = frontend.symbols().find(std::string(1, tag->text[0])).has_value();
    problems.push_back(is_learnt ? warning(row, "annotation", message)
                                 : unusable(row, "annotation", message));
    return is_learnt;
  }
  if (doubtful) {
    problems.push_back(warning(
        row, "annotation",
        fmt::format("{} is learnt as words; remove it if they are not spoken", excerpt(doubtful->text))));
  }
  return true;
}

Transcript number_tokens(const Row& row, text::Cleaned cleaned, bool is_usable, SymbolCounter& counter,
                         std::vector<Problem>& problems) {
  if (!cleaned.has_speech()) {
    problems.push_back(
        unusable(row, "no_text", fmt::format("the transcript {} has nothing to say", excerpt(row.text))));
    return {.usable = false};
  }
  if (!is_usable) return {.usable = false};
  Transcript transcript{std::move(cleaned.text)};
  transcript.tokens.reserve(cleaned.tokens.size());
  for (const std::string& token : cleaned.tokens) transcript.tokens.push_back(counter.add(token, row));
  return transcript;
}

/// Turns the counter's numbers into the table's ids.
void encode(Transcript& transcript, const Row& row, const std::vector<SymbolSummary>& symbols,
            const std::vector<std::int32_t>& ids, bool drop_unknown, std::vector<Problem>& problems) {
  std::map<std::int32_t, std::size_t> unknown;
  for (std::int32_t& token : transcript.tokens) {
    if (!symbols[token].known) ++unknown[token];
    token = ids[token];
  }
  if (unknown.empty()) return;
  std::vector<std::string> names;
  names.reserve(unknown.size());
  for (const auto& [number, count] : unknown) {
    names.push_back(fmt::format("{} x{}", symbol_name(symbols[number].symbol), count));
  }
  std::erase(transcript.tokens, text::kPaddingId);
  const std::string found = fmt::format("unknown symbols: {}", fmt::join(names, ", "));
  transcript.usable = drop_unknown && !transcript.tokens.empty();
  if (transcript.usable) {
    problems.push_back(warning(row, "unknown_symbol", found + "; they are dropped"));
  } else {
    const char* remedy =
        drop_unknown ? "; nothing else is left" : "; rewrite them, or set text.drop_unknown = true";
    problems.push_back(unusable(row, "unknown_symbol", found + remedy));
  }
}

void find_digits(const Row& row, std::string_view cleaned, std::vector<Problem>& problems) {
  constexpr std::string_view kDigits = "0123456789";
  for (bool in_phones = false; !cleaned.empty(); cleaned.remove_prefix(1)) {
    if (cleaned[0] == '{' || cleaned[0] == '}') in_phones = cleaned[0] == '{';
    if (in_phones || !text::is_digit(cleaned[0])) continue;
    problems.push_back(warning(
        row, "digits",
        fmt::format(
            R"(the number {} is not spelled out; write it as it is spoken, or set text.input = "espeak")",
            excerpt(cleaned.substr(0, cleaned.find_first_not_of(kDigits))))));
    return;
  }
}

void find_rare_symbols(const std::vector<SymbolSummary>& symbols, std::vector<Problem>& problems) {
  std::size_t total = 0;
  for (const SymbolSummary& symbol : symbols) total += symbol.count;
  for (const SymbolSummary& symbol : symbols) {
    if (symbol.count >= kRareCount || symbol.count * kTokensPerRareSymbol > total) continue;
    problems.push_back(warning({symbol.file, symbol.line}, "rare_symbol",
                               fmt::format("the symbol {} is rare: seen {}, too few to learn it from",
                                           symbol_name(symbol.symbol), counted(symbol.count, "time"))));
  }
}

}  // namespace

std::string symbol_name(const std::string& symbol) {
  return fmt::format("{} ({})", excerpt(symbol), text::code_points_of(symbol));
}

Transcripts encode_transcripts(std::span<const Row> rows, const std::vector<bool>& has_usable_audio,
                               text::Frontend& frontend, double letter_fraction, int threads,
                               std::vector<Problem>& problems) {
  Transcripts result;
  SymbolCounter counter;
  io::ProgressBar progress("Reading text", std::ssize(rows));
  for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
    std::vector<text::Cleaned> cleaned(std::min(kRowsAtOnce, rows.size() - first));
    io::parallel_for(cleaned.size(), threads, [&](std::size_t index) {
      const Row& row = rows[first + index];
      const bool as_letters =
          static_cast<double>(io::hash_bytes(row.id)) < letter_fraction * 0x1p64 &&
          (frontend.settings().input == "flite" || row.text.find('{') == std::string::npos);
      cleaned[index] = as_letters ? frontend.letters_of(row.text) : frontend.clean(row.text);
      if (!as_letters) text::fit_phones_to_voice(frontend, cleaned[index]);
    });
    for (std::size_t index = 0, row = first; index < cleaned.size(); ++index, ++row) {
      const bool is_usable = judge_annotations(rows[row], frontend, problems) && has_usable_audio[row];
      result.of_row.push_back(
          number_tokens(rows[row], std::move(cleaned[index]), is_usable, counter, problems));
    }
    progress.advance(std::ssize(cleaned));
  }

  result.symbols = std::move(counter.symbols);
  if (frontend.symbols().size() == 1) {
    std::vector<std::string> names(result.symbols.size());
    std::ranges::transform(result.symbols, names.begin(), &SymbolSummary::symbol);
    frontend.set_symbols(text::SymbolTable::from_tokens(std::move(names)));
    find_rare_symbols(result.symbols, problems);
  }
  std::vector<std::int32_t> ids;
  for (SymbolSummary& symbol : result.symbols) {
    ids.push_back(frontend.symbols().find(symbol.symbol).value_or(text::kPaddingId));
    symbol.known = ids.back() != text::kPaddingId;
  }

  const text::TextSettings& settings = frontend.settings();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Transcript& transcript = result.of_row[row];
    encode(transcript, rows[row], result.symbols, ids, settings.drop_unknown, problems);
    if (transcript.usable && settings.input == "characters")
      find_digits(rows[row], transcript.text, problems);
    for (const text::Doubt& doubt : text::doubts_about(rows[row].text, settings))
      problems.push_back(warning(rows[row], doubt.kind, doubt.message));
  }
  std::ranges::stable_sort(result.symbols, std::greater(), &SymbolSummary::count);
  return result;
}

}  // namespace tacodca::corpus
