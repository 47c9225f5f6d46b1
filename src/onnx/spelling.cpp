#include "onnx/spelling.h"

#include <unicode/unorm2.h>

#include <algorithm>

#include "text/alphabets.h"
#include "text/icu.h"
#include "text/nearest.h"
#include "text/phones.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::onnx {
namespace {

constexpr std::u32string_view kClauseMarks = U",.;:!?";
constexpr int kLargestNumber = 9999;

/// The English phones that espeak-ng writes with several code points.
constexpr std::u32string_view kLongSpellings = U"aɪ aʊ eɪ oʊ əʊ ɔɪ ɚɹ əɹ ɜːɹ tʃ dʒ l̩ m̩ n̩";

struct WeakForm {
  std::u32string_view ipa;
  const char* words;
};

/// espeak-ng reduces these words or runs them together, where a voice that learnt from our dictionary has
/// seen only their full forms.
// clang-format off
constexpr WeakForm kWeakForms[] = {
    {U"ɐ", "a"}, {U"æm ɐm", "am"}, {U"ɐn æn", "an"}, {U"ænd ɐnd", "and"}, {U"ɑːɹ", "are"}, {U"æz ɐz", "as"},
    {U"æt æɾ", "at"}, {U"æɾə", "at a"}, {U"biː", "be"}, {U"baɪ", "by"}, {U"kæn", "can"}, {U"kʊd", "could"},
    {U"dɪdnˌɑːt", "did not"}, {U"də", "do"}, {U"duːnˌɑːt", "do not"}, {U"dʌznˌɑːt", "does not"},
    {U"fɔːɹ fɚ", "for"}, {U"fɚɹə", "for a"}, {U"fɚɹən", "for an"}, {U"fɚðə fɚðɪ", "for the"},
    {U"fɹʌm", "from"}, {U"fɹʌmðə fɹʌmðɪ", "from the"}, {U"ɡɛt ɡɛɾ", "get"}, {U"ɡɑːt ɡɑːɾ", "got"},
    {U"hæd", "had"}, {U"hɐdbɪn", "had been"}, {U"hædtə", "had to"}, {U"hɐz", "has"}, {U"hɐzbɪn", "has been"},
    {U"hæv hɐv", "have"}, {U"hɐvbɪn", "have been"}, {U"hiː", "he"}, {U"hɪz", "his"}, {U"aɪ", "I"},
    {U"aɪɐm", "I am"}, {U"aɪl", "I'll"}, {U"aɪm", "I'm"}, {U"aɪv", "I've"}, {U"ɪf", "if"},
    {U"ɪnðə ɪnðɪ", "in the"}, {U"ɪz", "is"}, {U"ɪt ɪɾ", "it"}, {U"ɪts", "its"}, {U"maɪ", "my"},
    {U"nˌɑːɾə", "not a"}, {U"ʌv əv", "of"}, {U"əvə", "of a"}, {U"əvən", "of an"}, {U"ʌvðə ʌvðɪ", "of the"},
    {U"ɔnðə ɔnðɪ", "on the"}, {U"ɔːɹ", "or"}, {U"ˌaʊɾəv", "out of"}, {U"ʃiː", "she"}, {U"ðɐn", "than"},
    {U"ðˌænə", "than a"}, {U"ðæt", "that"}, {U"ðˌæɾə", "that a"}, {U"ðˌɐɾɪt", "that it"},
    {U"ðætðə ðætðɪ", "that the"}, {U"ðæts", "that's"}, {U"ðɪ", "the"}, {U"ðɛɹ", "there"},
    {U"ðɛɹˌɑːɹ", "there are"}, {U"ðɛɹwˌʌz", "there was"}, {U"ðɛɹwˌɜː", "there were"}, {U"ðɛɹz", "there's"},
    {U"ðiːz", "these"}, {U"ðeɪ", "they"}, {U"ðɪs", "this"}, {U"ðoʊz", "those"}, {U"θɹuː", "through"},
    {U"tə tʊ", "to"}, {U"təbi", "to be"}, {U"wʌz", "was"}, {U"wʌzɐ", "was a"}, {U"wʌzðə wʌzðɪ", "was the"},
    {U"wiː", "we"}, {U"wɛnt", "went"}, {U"wʌt", "what"}, {U"wɛn", "when"}, {U"wɪl", "will"},
    {U"wɪð", "with"}, {U"wɪððə wɪððɪ", "with the"}, {U"woʊnt", "won't"}, {U"wʊd", "would"},
    {U"wʊdhɐv", "would have"}, {U"juː", "you"}, {U"jʊɹ", "your"}};
// clang-format on

std::u32string points_between(char32_t first, char32_t last) {
  std::u32string points;
  while (first <= last) points += first++;
  return points;
}

class RuleWriter {
 public:
  explicit RuleWriter(const text::Frontend& frontend)
      : frontend_(frontend),
        edge_(std::ranges::max(frontend.symbols().names(), {}, [](const std::string& name) {
          return text::is_letter(text::at(text::to_utf32(name), 0));
        })) {}

  std::map<std::u32string, Rule> write() {
    const text::TextSettings& settings = frontend_.settings();
    if (takes_espeak_phones(settings)) add_pauses();
    if (settings.input == "english") add_espeak_allophones();
    if (settings.input == "flite") {
      add_arpabet();
    } else {
      add_own_symbols();
    }
    if (settings.input == "espeak" || settings.input == "english") {
      for (const char32_t c : ipa_points()) add({c}, {text::to_utf8(c)});
    }
    if (settings.uses_dictionary()) add_weak_forms();
    if (settings.input == "characters") add_writing();
    for (const char32_t c : std::u32string(U" \t\r\n") + kWordBreak) add({c}, {" "});
    return std::move(rules_);
  }

 private:
  using Tokens = std::vector<std::string>;

  static std::u32string ipa_points() {
    return points_between('a', 'z') + points_between(0x250, 0x36F) + U"æðøħŋœβθχᵻ-\"()";
  }

  /// The first rule for a pattern stands. A token that the voice lacks gives way to the nearest that it has.
  /// A letter with none gets no rule, so that the host warns of it.
  void add(std::u32string pattern, Tokens tokens, int lookahead = 0) {
    tokens.insert(tokens.begin(), edge_);
    tokens.push_back(edge_);
    text::Cleaned cleaned{.tokens = std::move(tokens)};
    const std::vector<text::UnknownSymbol> unknown = text::fit_to_voice(frontend_, cleaned);
    const std::vector<std::int32_t> ids = frontend_.encode(cleaned.tokens).ids;
    const bool is_lost =
        std::ranges::any_of(unknown, [](const auto& symbol) { return !symbol.word.empty(); });
    if (is_lost || ids.size() < 2 || pattern.empty()) return;
    const Rule rule{{ids.begin() + 1, ids.end() - 1}, lookahead};
    rules_.emplace(canonically_decomposed(pattern), rule);
    rules_.emplace(std::move(pattern), rule);
  }

  void add_own_symbols() {
    const std::string& input = frontend_.settings().input;
    for (const bool in_lower_case : {false, true}) {  // libpiper and sherpa-onnx put given phones in it.
      for (const std::string& name : frontend_.symbols().names()) {
        const bool is_inline_phone = input == "characters" && name.size() > 1 && name[0] == '@';
        if (is_inline_phone || (in_lower_case && input != "phones")) continue;
        std::u32string pattern = text::to_utf32(in_lower_case ? text::lowercase(name) : name);
        std::erase_if(pattern, [](char32_t c) { return text::is_any_of(c, kReservedPoints); });
        if (!pattern.empty()) add(pattern, {name});
      }
    }
  }

  /// sherpa-onnx puts the space before a mark, and not after it.
  void add_pauses() {
    for (const char32_t mark : kClauseMarks) {
      add({mark}, {text::to_utf8(mark)});
      add({' ', mark}, {text::to_utf8(mark), " "});
    }
  }

  /// The dictionary never writes these, though a voice may know them from other languages.
  void add_espeak_allophones() {
    add(U"ʲ", {});
    add(U"ʔ", {"t"});
    for (const char32_t consonant : {U'l', U'm', U'n'})
      add({consonant, U'\u0329'}, {"ə", text::to_utf8(consonant)});
  }

  void add_arpabet() {
    std::vector<std::string> spellings = text::spaced_tokens(kLongSpellings);
    for (const char32_t c : ipa_points()) spellings.push_back(text::to_utf8(c));
    for (const std::string& spelling : spellings) {
      const std::u32string sound = text::to_utf32(spelling);
      add_ipa_as_arpabet(sound, sound);
      if (text::is_ipa_vowel(sound[0])) {
        for (const char32_t stress : {U'ˈ', U'ˌ'}) add_ipa_as_arpabet(stress + sound, stress + sound);
      }
    }
    // Before version 1.52, espeak-ng tells the vowel of "more" from that of "north".
    for (const std::u32string stress : {U"", U"ˈ", U"ˌ"}) add_ipa_as_arpabet(stress + U"oː", stress + U"ɔː");
    add_ipa_as_arpabet(U"ɹɹ", U"ɹ");  // As it writes "starry".
  }

  void add_ipa_as_arpabet(const std::u32string& pattern, const std::u32string& ipa) {
    Tokens phones;
    try {
      phones = text::arpabet_of_ipa(ipa, /*needs_stress=*/false);
    } catch (const std::invalid_argument&) {
      return;  // English lacks this phone.
    }
    std::ranges::transform(phones, phones.begin(), text::as_flite_phone);
    add(pattern, phones);
  }

  void add_weak_forms() {
    // espeak-ng writes ʲ where a word glides into the next.
    std::u32string word_ends(kClauseMarks);
    word_ends.append({U' ', U'ʲ', kEndPoint});
    const std::string the_before_vowel = "{DH IY0}";
    for (const auto& [spellings, written] : kWeakForms) {
      for (const std::string& spelling : text::spaced_tokens(spellings)) {
        std::string words = written;
        if (spelling.ends_with("ðɪ")) words.replace(words.rfind("the"), 3, the_before_vowel);
        const Tokens tokens = after_space(tokens_of_words(frontend_, words));
        for (const char32_t end : word_ends) add(U' ' + text::to_utf32(spelling) + end, tokens, 1);
      }
    }
    // sherpa-onnx's lexicon has only one reading of "the".
    for (const char32_t c : ipa_points()) {
      if (text::is_ipa_vowel(c) || text::is_any_of(c, U"ˈˌ"))
        add(std::u32string(U" ðə ") + c, after_space(tokens_of_words(frontend_, the_before_vowel)), 2);
    }
  }

  /// What the program's reader does to single characters and to whole numbers.
  void add_writing() {
    const text::TextSettings& settings = frontend_.settings();
    std::u32string points = points_between('!', '~') + points_between(0xA0, 0x17F) +
                            points_between(0x300, 0x36F) + points_between(0x2010, 0x2026) + U"€ẞİ";
    for (const std::string& name : frontend_.symbols().names()) {
      for (const char32_t c : text::to_utf32(name)) points += text::uppercase(c);
    }
    if (frontend_.symbols().find("ᄀ")) points += points_between(U'가', U'힣');
    std::erase_if(points, [](char32_t c) { return text::is_any_of(c, kReservedPoints); });
    for (int number = 0; settings.normalize && number <= kLargestNumber; ++number)
      add_words(std::to_string(number));
    for (const char32_t c : points) {
      if (!text::is_word_character(c)) add_words(text::to_utf8(c));
      std::u32string plain = text::tidy({&c, 1});
      if (settings.lowercase) plain = text::lowercase_in(settings.language, plain);
      Tokens tokens;
      for (const char32_t part : plain) tokens.push_back(text::to_utf8(part));
      add({c}, tokens);
    }
  }

  /// Adds a number or a sign, if it is read as words.
  void add_words(const std::string& written) {
    text::Cleaned cleaned = frontend_.clean(written);
    if (!cleaned.has_speech() || cleaned.text == written) return;
    cleaned.tokens.emplace_back(" ");
    add(text::to_utf32(written), after_space(cleaned.tokens));
  }

  static Tokens after_space(Tokens tokens) {
    tokens.insert(tokens.begin(), " ");
    return tokens;
  }

  const text::Frontend& frontend_;
  std::string edge_;  // A letter to put on each side of a pause, which has a stand-in only between words.
  std::map<std::u32string, Rule> rules_;
};

}  // namespace

bool takes_espeak_phones(const text::TextSettings& settings) {
  return settings.uses_dictionary() || settings.input == "espeak";
}

Spelling spelling_of(const text::Frontend& frontend) {
  Spelling spelling{RuleWriter(frontend).write()};
  for (const char32_t c : kReservedPoints) spelling.ids.emplace(c, std::ssize(spelling.ids));
  spelling.ids.emplace(' ', std::ssize(spelling.ids));
  for (const auto& [pattern, rule] : spelling.rules) {
    for (const char32_t c : pattern) spelling.ids.emplace(c, std::ssize(spelling.ids));
  }
  return spelling;
}

std::vector<std::string> tokens_of_words(const text::Frontend& frontend, const std::string& words) {
  // At the end of a text, "a" would be the letter.
  const bool ends_in_article = words == "a" || words.ends_with(" a");
  return frontend.clean(ends_in_article ? words.substr(0, words.size() - 1) + "{AH0}" : words).tokens;
}

std::u32string canonically_decomposed(std::u32string_view text) {
  const std::u16string units = text::to_utf16(text);
  return text::icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    return unorm2_normalize(unorm2_getNFDInstance(status), units.data(), static_cast<int>(units.size()), out,
                            capacity, status);
  });
}

}  // namespace tacodca::onnx
