#include "record/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "corpus/running_text.h"
#include "corpus/string_tools.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"
#include "text/documents/document.h"
#include "text/language.h"
#include "text/resolve.h"
#include "text/sentences.h"

namespace tacodca::record {
namespace {

/// In code points: about nine seconds, which most people can read in one breath.
constexpr std::size_t kMaxSentenceLength = 140;

constexpr std::string_view kBuiltinScript =
#include "record/script.txt.inc"
    ;

/// Prose that was wrapped at a margin has lines that end one sentence and break off in the next. A list has
/// none.
bool is_wrapped(const std::vector<corpus::Line>& lines) {
  std::size_t broken_off = 0;
  for (std::size_t next = 1; next < lines.size(); ++next) {
    const std::string_view line = lines[next - 1].text;
    broken_off += text::is_word_character(text::to_utf32(line).back()) &&
                  !text::is_upper(text::to_utf32(lines[next].text).front()) &&
                  text::split_sentences(line, line.size()).size() > 1;
  }
  return 10 * broken_off > lines.size();
}

/// The text with a blank line after each entry of a list, and without the ids of rows such as "id|text".
std::string as_paragraphs(const std::string& text) {
  const std::vector<corpus::Line> lines = corpus::filled_lines(text);
  const auto last_cell = [](const corpus::Line& line) { return line.text.find_last_of("|\t") + 1; };
  const bool has_ids = std::ranges::all_of(lines, last_cell);
  if (!has_ids && is_wrapped(lines)) return text;
  std::string paragraphs;
  for (const corpus::Line& line : lines)
    (paragraphs += line.text.substr(has_ids ? last_cell(line) : 0)) += "\n\n";
  return paragraphs;
}

std::string without_markup(const std::string& text, const std::filesystem::path& file) {
  text::Frontend letters;
  letters.set_symbols(text::SymbolTable::from_tokens(letters.clean(text).tokens));
  const text::DocumentOptions options{.markup = text::markup_of(file),
                                      .name = file.string(),
                                      .speech = {.split = false, .drop_unknown = true}};
  std::string paragraphs;
  for (const text::Sentence& paragraph : text::prepare_document(letters, text, options).sentences)
    (paragraphs += paragraph.piece.raw) += "\n\n";
  return paragraphs;
}

/// Each pair of neighbouring phones once, by its number. Stress is ignored, and silence surrounds the
/// sentence.
std::vector<int> phone_pairs(const text::Cleaned& cleaned, std::map<std::string, int>& numbers) {
  std::set<int> pairs;
  std::string previous;
  const auto add = [&](const std::string& phone) {
    pairs.insert(numbers.try_emplace(previous + ' ' + phone, numbers.size()).first->second);
    previous = phone;
  };
  for (const std::string& token : cleaned.tokens) {
    std::u32string phone = text::to_utf32(token);
    std::erase_if(phone, [](char32_t c) {
      return !(text::is_letter(c) || text::is_mark(c)) || text::is_modifier_letter(c);
    });
    if (!phone.empty()) add(text::to_utf8(phone));
  }
  add("");
  return {pairs.begin(), pairs.end()};
}

}  // namespace

std::vector<std::string> builtin_script() {
  std::vector<std::string> sentences;
  for (const corpus::Line& line : corpus::filled_lines(kBuiltinScript)) sentences.emplace_back(line.text);
  return sentences;
}

std::vector<std::string> read_script(const std::filesystem::path& file, const std::string& encoding) {
  const std::string raw = io::decode_text(io::read_file(file, kMaxScriptBytes), file, encoding, "--encoding");
  std::string words;
  if (text::markup_of(file) != text::Markup::kText) {
    words = without_markup(raw, file);
  } else if (std::optional<std::string> running = corpus::running_text(raw, file)) {
    words = std::move(*running);
  } else {
    words = as_paragraphs(raw);
  }
  // In metadata.csv, these would end a cell or enclose phones.
  std::ranges::replace_if(words, [](char c) { return text::is_any_of(c, U"|\t{}"); }, ' ');

  std::vector<std::string> sentences;
  std::set<std::string> seen;
  const std::string language = text::identify_language(std::span(&words, 1));
  for (text::Piece& piece : text::split_sentences(words, kMaxSentenceLength, language)) {
    if (std::ranges::any_of(text::to_utf32(piece.text), text::is_letter) && seen.insert(piece.text).second)
      sentences.push_back(std::move(piece.text));
  }
  if (sentences.empty())
    throw io::InputError(file, "has no words to read; give a file with a sentence on each line");
  return sentences;
}

text::Frontend frontend_for(const std::vector<std::string>& sentences, const text::TextSettings& given) {
  const text::TextSettings resolved =
      text::resolve_settings({.language = given.language}, sentences).settings;
  text::TextSettings settings = text::choose_input(resolved, sentences).settings;
  if (settings.uses_dictionary())
    settings.input = "flite";  // ARPAbet has one token for a diphthong, and IPA two.
  return text::Frontend(settings);
}

std::vector<std::string> order_by_coverage(const std::vector<std::string>& sentences,
                                           const text::Frontend& frontend) {
  std::map<std::string, int> numbers;
  std::vector<std::vector<int>> pairs;
  pairs.reserve(sentences.size());
  for (const std::string& sentence : sentences)
    pairs.push_back(phone_pairs(frontend.clean(sentence), numbers));

  // A sentence's gain only falls, so the queue holds upper bounds, and only its top needs counting again.
  // Of equal gains the earlier sentence comes first.
  using Candidate = std::pair<std::ptrdiff_t, int>;  // The gain, and minus the sentence's index.
  std::priority_queue<Candidate> queue;
  std::vector<bool> is_taken(sentences.size());
  std::vector<bool> is_covered;
  std::vector<std::string> ordered;
  while (ordered.size() < std::min(sentences.size(), kMaxScriptSentences)) {
    if (queue.empty()) {
      is_covered.assign(numbers.size(), false);
      for (int index = 0; index < std::ssize(sentences); ++index) {
        if (!is_taken[index]) queue.emplace(std::ssize(pairs[index]), -index);
      }
    }
    const auto [bound, key] = queue.top();
    queue.pop();
    const std::ptrdiff_t gain =
        std::ranges::count_if(pairs[-key], [&](int pair) { return !is_covered[pair]; });
    if (gain == bound) {
      for (const int pair : pairs[-key]) is_covered[pair] = true;
      is_taken[-key] = true;
      ordered.push_back(sentences[-key]);
    } else if (gain > 0) {
      queue.emplace(gain, key);
    }
  }
  return ordered;
}

}  // namespace tacodca::record
