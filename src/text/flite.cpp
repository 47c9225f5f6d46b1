#include "text/flite.h"

#include <algorithm>
#include <memory>

#include "io/hash.h"
#include "text/english.h"
#include "text/english/vocabulary.h"
#include "text/icu.h"
#include "text/unicode.h"

// flite's own declarations, because conda-forge has its libraries without its headers.
extern "C" {
void* cmu_lex_init();
void* lex_lookup(const void* lexicon, const char* word, const char* part_of_speech, const void* features);
const void* val_car(const void* list);
const void* val_cdr(const void* list);
const char* val_string(const void* value);
void delete_val(void* value);
extern const char cmu_lex_data[];
extern const int cmu_lex_num_bytes;
}

namespace tacodca::text {
namespace {

using Phones = std::vector<std::string>;

constexpr std::u32string_view kVowelPhones = U"AA AE AH AO AW AX AY EH ER EY IH IY OW OY UH UW";
constexpr std::u32string_view kConsonantPhones = U"B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH";

/// Where flite has no entry, or gives the rarer word first.
// clang-format off
constexpr english::Expansion kCorrections[] = {
    {U"does", "D AH1 Z"},           {U"minute", "M IH1 N AH0 T"},    {U"reading", "R IY1 D IH0 NG"},
    {U"lead", "L IY1 D"},           {U"to", "T UW1"},                {U"ma'am", "M AE1 M"},
    {U"o'clock", "AH0 K L AA1 K"},  {U"don't", "D OW1 N T"},         {U"won't", "W OW1 N T"},
    {U"can't", "K AE1 N T"},        {U"ain't", "EY1 N T"},           {U"shan't", "SH AE1 N T"},
    {U"mustn't", "M AH1 S AH0 N T"}, {U"you're", "Y UH1 R"},         {U"we're", "W IH1 R"},
    {U"they're", "DH EH1 R"},       {U"zeroth", "Z IH1 R OW0 TH"},   {U"hmm", "HH M"},
    {U"shh", "SH"},                 {U"mm", "M"},                    {U"gigabyte", "G IH1 G AH0 B AY1 T"},
    {U"tis", "T IH1 Z"}, {U"twas", "T W AH1 Z"},
    {U"gigabytes", "G IH1 G AH0 B AY1 T S"}};

/// Verbs that flite knows in one sense only.
constexpr english::Expansion kVerbs[] = {{U"read", "R IY1 D"}, {U"live", "L IH1 V"}, {U"lives", "L IH1 V Z"}};

constexpr english::Expansion kEndings[] = {
    {U"'s", "Z"}, {U"'d", "D"}, {U"'ll", "L"}, {U"'ve", "V"}, {U"'m", "M"}, {U"'re", "ER0"}, {U"n't", "N T"}};
// clang-format on

constexpr std::u32string_view kBeforeVerbs =
    U"can can't cannot could did didn't do does doesn't don't i i'll let's may might must please shall "
    U"should they to we we'll who will won't would you you'll he she";
constexpr std::u32string_view kBeforeNouns = U"a an any her his its my no of our the their this your";

bool is_vowel_phone(const std::string& phone) { return is_digit(phone.back()); }

/// In flite's set, which has no secondary stress. Anything that is not ARPAbet stays as it is.
std::string standard_phone(const std::string& written) {
  std::u32string name = to_utf32(written);
  std::ranges::transform(name, name.begin(), uppercase);
  if (is_among(name, kConsonantPhones)) return to_utf8(name);
  const char32_t stress = is_any_of(name.back(), U"012") ? name.back() : 0;
  if (stress != 0) name.pop_back();
  if (!is_among(name, kVowelPhones)) return written;
  const bool is_weak = stress == '0' || (stress == 0 && is_among(name, U"AH AX ER IH"));
  return (name == U"AX" ? "AH" : to_utf8(name)) + (is_weak ? '0' : '1');
}

Phones phones_in(const char* spaced) { return spaced_tokens(to_utf32(spaced)); }

Phones look_up_in_flite(std::u32string_view letters, const char* part_of_speech = nullptr) {
  static const void* const kLexicon = cmu_lex_init();
  const std::unique_ptr<void, void (*)(void*)> list(
      lex_lookup(kLexicon, to_utf8(letters).c_str(), part_of_speech, nullptr), delete_val);
  Phones phones;
  for (const void* rest = list.get(); rest != nullptr; rest = val_cdr(rest))
    phones.push_back(standard_phone(val_string(val_car(rest))));
  return phones;
}

Phones letter_by_letter(std::u32string_view letters) {
  Phones phones;
  for (const char32_t letter : letters) {
    if (!phones.empty()) phones.emplace_back(" ");
    std::ranges::move(letter == 'a' ? Phones{"EY1"} : look_up_in_flite({&letter, 1}),
                      std::back_inserter(phones));
  }
  return phones;
}

/// "'s" and its like take their sound from the phone before them.
void add_ending(Phones& phones, std::u32string_view ending) {
  const std::u32string last = to_utf32(phones.back());
  const bool after_vowel = is_vowel_phone(phones.back()) || last == U"R";
  if (ending == U"'s" && is_among(last, U"F K P T TH")) {
    phones.emplace_back("S");
    return;
  }
  if (ending == U"'s" && is_among(last, U"CH JH S SH Z ZH")) phones.emplace_back("IH0");
  if (!after_vowel && !is_among(ending, U"'s 're")) phones.emplace_back("AH0");
  std::ranges::move(phones_in(english::expansion_of(ending, kEndings)), std::back_inserter(phones));
}

/// `word` is ASCII in lower case, and so is the word before it.
Phones word_phones(std::u32string word, std::u32string_view previous) {
  const bool is_verb = is_among(previous, kBeforeVerbs);
  const bool is_noun = is_among(previous, kBeforeNouns);
  if (const char* known = english::expansion_of(word, kCorrections)) return phones_in(known);
  if (const char* verb = english::expansion_of(word, kVerbs)) {
    const bool is_past =
        word == U"read" && !previous.empty() && (!is_verb || is_among(previous, U"he she who"));
    if (!is_noun && !is_past) return phones_in(verb);
  }
  if (const std::size_t mark = word.rfind('\''); mark != std::u32string::npos) {
    const std::size_t stem = word.ends_with(U"n't") && mark > 1 ? mark - 1 : mark;
    if (english::expansion_of(word.substr(stem), kEndings) != nullptr) {
      Phones phones = word_phones(word.substr(0, stem), previous);
      add_ending(phones, word.substr(stem));
      return phones;
    }
    std::erase(word, U'\'');
  }
  const Phones phones = look_up_in_flite(word, is_verb ? "v" : is_noun ? "n" : nullptr);
  return std::ranges::any_of(phones, is_vowel_phone) ? phones : letter_by_letter(word);
}

bool is_plain_letter(char32_t c) { return c < 0x80 && is_letter(c); }

/// Letters and the apostrophes between them. A capital after a small letter begins a word, as in "YouTube".
std::u32string_view take_spelling(Cursor& cursor) {
  constexpr std::size_t kLongestWord = 48;
  const std::size_t begin = cursor.position;
  const auto so_far = [&] { return cursor.text.substr(begin, cursor.position - begin); };
  while (is_plain_letter(cursor.peek(cursor.peek() == '\'' ? 1 : 0)) && so_far().size() < kLongestWord) {
    const bool begins_word = is_upper(cursor.peek()) && is_lower(cursor.peek(-1)) && so_far().size() > 1;
    if (begins_word && !is_among(so_far(), U"Mc Mac")) break;
    cursor.position += cursor.peek() == '\'' ? 2 : 1;
  }
  return so_far();
}

/// flite knows ASCII alone. Letters of other scripts stay, to be refused with their word.
std::u32string in_plain_letters(std::u32string_view text) {
  std::u32string plain;
  for (const char32_t c : text) {
    if (c < 0x80 || c == kLetterA || !is_letter(c)) {
      if (!is_mark(c) || !is_plain_letter(at(plain, plain.size() - 1))) plain += c;
    } else {
      plain += latin_as_ascii({&c, 1});
    }
  }
  return plain;
}

void append_writing(Phones& tokens, std::u32string_view written) {
  const std::u32string text = in_plain_letters(written);
  const auto part_words = [&] {
    if (!tokens.empty() && tokens.back() != " ") tokens.emplace_back(" ");
  };
  std::u32string previous;
  for (Cursor cursor{text}; !cursor.at_end();) {
    const char32_t c = cursor.peek();
    const bool after_word = is_letter(cursor.peek(-1)) || (cursor.position == 0 && !tokens.empty());
    if (after_word && (cursor.take_word(U"'s") || cursor.take_word(U"'S"))) {
      add_ending(tokens, U"'s");
    } else if (c == kLetterA || is_plain_letter(c)) {
      if (is_letter(cursor.peek(-1))) part_words();
      const std::u32string word = cursor.take(kLetterA) ? U"" : lowercase(take_spelling(cursor));
      const bool is_letter_a = word.empty() || (word == U"a" && cursor.peek() == '.');
      std::ranges::move(is_letter_a ? Phones{"EY1"} : word_phones(word, previous),
                        std::back_inserter(tokens));
      previous = word;
    } else {
      // The dot of an initial, and the hyphen of a compound, are no pause.
      const bool is_initial = c == '.' && is_letter(cursor.peek(-1)) && !is_letter(cursor.peek(-2)) &&
                              cursor.peek(-2) != '\'' && !english::surely_ends_sentence(cursor.moved(1)) &&
                              (cursor.peek(-1) != 'I' || cursor.peek(1) != ' ');
      const bool joins =
          is_any_of(c, U"-/_") && after_word && (is_letter(cursor.peek(1)) || cursor.moved(1).at_end());
      if (is_initial && is_punctuation(cursor.peek(1))) {
        // Its comma says all.
      } else if (c == ' ' || is_initial || joins) {
        part_words();
      } else if (c != '\'') {
        tokens.push_back(to_utf8(lowercase(c)));
        previous.clear();
      }
      ++cursor.position;
    }
  }
}

}  // namespace

std::vector<std::string> flite_tokens(const std::vector<Segment>& segments) {
  Phones tokens;
  for (const Segment& segment : segments) {
    if (segment.is_phones) {
      std::ranges::transform(spaced_tokens(segment.text), std::back_inserter(tokens), standard_phone);
    } else {
      append_writing(tokens, segment.text);
    }
  }
  if (!tokens.empty() && tokens.back() == " ") tokens.pop_back();
  // "The" is said with a longer vowel before another.
  const Phones weak_the{"DH", "AH0", " "};
  for (auto word = tokens.begin(); tokens.end() - word > 3; ++word) {
    const bool begins_word = word == tokens.begin() || !is_upper(word[-1][0]);
    if (begins_word && std::equal(weak_the.begin(), weak_the.end(), word) && is_vowel_phone(word[3]))
      word[1] = "IY0";
  }
  return tokens;
}

bool is_arpabet_only(std::u32string_view phones) {
  return std::ranges::all_of(spaced_tokens(phones), [](const std::string& written) {
    const std::u32string phone = to_utf32(standard_phone(written));
    return is_among(phone, kConsonantPhones) ||
           (phone.size() == 3 && is_among(phone.substr(0, 2), kVowelPhones));
  });
}

std::string flite_lexicon_checksum() {
  return io::to_hex(io::hash_bytes({cmu_lex_data, static_cast<std::size_t>(cmu_lex_num_bytes)}));
}

}  // namespace tacodca::text
