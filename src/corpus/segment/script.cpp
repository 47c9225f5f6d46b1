#include "corpus/segment/script.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "corpus/timed/timed_text.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"
#include "text/frontend.h"
#include "text/icu.h"
#include "text/language.h"
#include "text/resolve.h"
#include "text/sentences.h"

namespace tacodca::corpus {
namespace {

constexpr std::size_t kMaxScriptBytes = std::size_t{16} << 20;
constexpr std::size_t kSampledBytes = 1 << 16;
constexpr std::size_t kLongestSentence = 2000;
constexpr std::size_t kLettersPerDigit = 4;
constexpr std::size_t kLongestAbbreviation = 4;

/// The letters for those ARPAbet phones that are not one letter already. AH, the neutral vowel, has none.
const std::unordered_map<std::string_view, std::string> kLettersOfPhones = {
    {"aa", "a"},  {"ae", "a"},  {"ah", {kAnyLetter}}, {"ao", "o"},  {"aw", "au"},
    {"ay", "ai"}, {"ch", "tc"}, {"dh", "d"},          {"eh", "e"},  {"er", {kAnyLetter, 'r'}},
    {"hh", "h"},  {"ih", "i"},  {"iy", "y"},          {"jh", "dc"}, {"ng", "n"},
    {"ow", "ou"}, {"oy", "oi"}, {"sh", "c"},          {"th", "x"},  {"uh", "u"},
    {"uw", "u"},  {"y", "j"},   {"zh", "c"}};

std::string letters_for_phones(std::span<const std::string> tokens) {
  std::string letters;
  for (const std::string& token : tokens) {
    if (token.empty() || token[0] < 'A' || token[0] > 'Z') continue;
    const std::string phone = text::lowercase(token.substr(0, token.find_first_of("012")));
    const auto entry = kLettersOfPhones.find(phone);
    letters += entry == kLettersOfPhones.end() ? phone : entry->second;
  }
  return letters;
}

std::string letters_for_spelling(std::string_view word) {
  std::string letters;
  for (const char32_t c : text::as_latin_letters(text::to_utf32(word))) {
    // A doubled letter is one sound.
    if (c >= 'a' && c <= 'z' && !letters.ends_with(static_cast<char>(c))) letters += static_cast<char>(c);
    if (text::is_number(c)) letters.append(kLettersPerDigit, kAnyLetter);
    if (c >= 0x250 && text::is_letter(c) && !text::is_modifier_letter(c)) letters += kAnyLetter;
  }
  return letters;
}

/// English spelling is a poor guide to sound, so English is spelled anew from its phones.
class Speller {
 public:
  explicit Speller(const std::string& language)
      : is_english_(text::is_english(language)),
        frontend_({.input = is_english_ ? "flite" : "characters", .language = language}) {}

  const std::string& letters_of(const std::string& word) {
    const auto [entry, is_new] = known_.try_emplace(word);
    std::string& letters = entry->second;
    if (!is_new) return letters;
    const text::Cleaned cleaned = frontend_.clean(word);
    if (is_english_) letters = letters_for_phones(cleaned.tokens);
    // By itself "a" is read as the letter's name, but in a sentence it is nearly always the article.
    if (letters == "ey" && letters_for_spelling(cleaned.text) == "a") letters = {kAnyLetter};
    if (letters.empty()) letters = letters_for_spelling(cleaned.text);
    return letters;
  }

 private:
  bool is_english_;
  text::Frontend frontend_;
  std::unordered_map<std::string, std::string> known_;
};

/// Each with the space after it. A reader may pause at a hyphen, so that ends one too.
/// In a script without spaces, each character is one.
std::vector<std::string> written_words(std::string_view sentence) {
  const std::u32string characters = text::to_utf32(sentence) + U' ';
  std::vector<std::string> words(1);
  for (std::size_t index = 0; index < characters.size(); ++index) {
    const char32_t c = characters[index];
    const char32_t next = text::at(characters, index + 1);
    words.back() += text::to_utf8(c);
    const bool joins_two =
        c == '-' && index > 0 && text::is_letter(characters[index - 1]) && text::is_letter(next);
    if (c == ' ' || joins_two || (text::is_letter(next) && (c == U'—' || text::is_unspaced(next))))
      words.emplace_back();
  }
  words.pop_back();
  return words;
}

bool ends_a_clause(std::string_view written) {
  if (written.ends_with('-')) return false;
  const std::u32string characters = text::to_utf32(trim(written));
  const std::size_t last = characters.find_last_not_of(U"\"'”’»_* ");
  if (last == std::u32string::npos) return false;
  // A dot before a small letter ends no sentence, but after a whole word it is no abbreviation either.
  return characters[last] == '.' ? last > kLongestAbbreviation
                                 : text::is_any_of(characters[last], U",;:—–-)!?…，、；：،؛");
}

std::string language_of(std::string_view text, const std::string& language) {
  std::vector<std::string> sample;
  for (const Line& line : filled_lines(text.substr(0, kSampledBytes))) sample.emplace_back(line.text);
  return text::resolve_settings({.input = "characters", .language = language}, sample).settings.language;
}

/// Ends a paragraph, which needs no new line, at each line that ends without a mark.
std::string with_a_break_after_each_line(std::string_view text) {
  std::string broken;
  for (const std::string_view line : text::split(text, '\n')) {
    const bool has_a_mark = trim(line).ends_with('-') || ends_a_clause(line);
    (broken += line) += has_a_mark ? "\n" : "\f\n";
  }
  return broken;
}

}  // namespace

Script read_script(std::string_view text, const std::string& language) {
  const std::string resolved = language_of(text, language);
  Speller speller(resolved);
  Script script;
  for (const text::Piece& sentence : text::split_sentences(text, kLongestSentence, resolved)) {
    const std::size_t first = script.size();
    std::string opening;  // Marks that stand apart before the first word.
    for (const std::string& word : written_words(sentence.text)) {
      const std::string& letters = speller.letters_of(word);
      if (!letters.empty()) {
        script.push_back({std::exchange(opening, {}) + word, letters, sentence.line});
      } else {
        (script.size() > first ? script.back().written : opening) += word;
      }
      if (script.size() > first && ends_a_clause(script.back().written)) script.back().after = Break::kClause;
    }
    if (script.size() > first) script.back().after = Break::kSentence;
  }
  return script;
}

ScriptFile read_script_file(const std::filesystem::path& file, const std::string& encoding,
                            const std::string& language) {
  if (has_audio_extension(file.string()))
    throw io::InputError(file, "is a recording; give the audio first and then the text");
  std::string text = io::decode_text(io::read_file(file, kMaxScriptBytes), file, encoding, "--encoding");
  const std::optional<Manifest> timed = parse_timed_text(text, file, "any");
  if (timed) {
    text.clear();
    for (const Row& row : timed->rows) (text += row.text) += '\n';
  }
  ScriptFile result{.unspeakable_lines = remove_unspeakable_lines(text)};
  const std::string resolved = language_of(text, language);
  if (!timed && has_a_phrase_on_each_line(std::string_view(text).substr(0, kSampledBytes), resolved))
    text = with_a_break_after_each_line(text);
  result.script = read_script(text, resolved);
  if (!timed) return result;
  const auto renumber = [&](long& line) {
    line = timed->rows[std::min(line, std::ssize(timed->rows)) - 1].line;
  };
  for (ScriptWord& word : result.script) renumber(word.line);
  for (UnusedText& unspeakable : result.unspeakable_lines) renumber(unspeakable.line);
  return result;
}

std::string text_of(std::span<const ScriptWord> words) {
  std::string text;
  for (const ScriptWord& word : words) text += word.written;
  return std::string(trim(text));
}

}  // namespace tacodca::corpus
