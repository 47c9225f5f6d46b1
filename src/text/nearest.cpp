#include "text/nearest.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "text/icu.h"
#include "text/phones.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Tokens = std::vector<std::string>;

struct Likeness {
  std::u32string_view symbols;
  std::u32string_view nearest;  ///< In order.
};

// clang-format off
constexpr Likeness kLikePauses[] = {
    {U". 。 ． ｡ । ॥ ۔ ። ։ ။ ។", U".。।۔!,"},  {U"! ！ ‼", U"!！.。,"},  {U"? ？ ؟ ‽ ⁇", U"?？؟.。,"},
    {U", ， 、 ،", U",，、،;"},  {U"; ； ؛ : ： ( ) [ ] （ ） • · |", U",，、،;"}};

/// Letters that decomposing does not reach.
constexpr Likeness kLikeLetters[] = {{U"ς", U"σ"}, {U"ʼ ʻ", U"'"}, {U"ґ", U"г"}, {U"ъ", U"ь"}};

constexpr Likeness kLikeIpa[] = {
    {U"ˌ", U"ˈ"},       {U"ʒ ʐ ʑ", U"ʒʃz"}, {U"ʃ ʂ ɕ ç", U"ʃs"}, {U"x χ", U"xkh"},   {U"ɣ g ɡ", U"ɡgk"},
    {U"θ", U"fst"},     {U"ð", U"dz"},      {U"ŋ ɲ ɳ", U"n"},    {U"ɱ", U"m"},       {U"ɬ ɫ ɭ ʎ", U"l"},
    {U"ʔ ʈ", U"t"},     {U"ɾ ɖ", U"dɹr"},   {U"r ɹ ʁ ʀ ɻ", U"ɹrʁɾ"}, {U"β ʋ", U"vb"}, {U"ɥ ʍ", U"wj"},
    {U"ɦ", U"h"},       {U"ʝ", U"j"},       {U"ɐ ʌ ɜ ɚ ɘ ə", U"əʌɐɜae"}, {U"ᵻ ɨ ɪ i", U"ɪiə"},
    {U"ʊ u ʉ ɯ", U"uʊo"}, {U"y ʏ", U"yui"}, {U"ø œ ɵ", U"øœəe"}, {U"ɛ e", U"ɛe"},    {U"æ", U"aɛ"},
    {U"a ɑ ɒ", U"ɑaæɔ"}, {U"ɔ o", U"ɔoɑ"}};

/// These lead from each English phone to all the others, so that even a very small corpus has something for it.
constexpr Likeness kLikeEnglishIpa[] = {
    {U"b p", U"pbdm"}, {U"d t", U"tdkn"}, {U"k h", U"ɡtf"}, {U"f v", U"vfθb"}, {U"s z", U"zsʃt"}, {U"m n", U"nmŋd"},
    {U"l ɹ", U"ɹlwn"}, {U"w", U"uvl"},    {U"j", U"il"},    {U"ə e o", U"əɪɛɑ"}};

/// A comma parts the choices. Each is tried with the stress that the phone had, and then with the other.
constexpr Likeness kLikeArpabet[] = {
    {U"AA", U"AO,AH"},    {U"AE", U"EH,AA"},   {U"AH", U"AA,IH"},     {U"AO", U"AA,OW"},   {U"AW", U"AA W,AA,OW"},
    {U"AY", U"AA Y,AA,EY"}, {U"EH", U"AE,IH"}, {U"ER", U"AH R,AH"},   {U"EY", U"EH Y,EH,IY"}, {U"IH", U"IY,AH"},
    {U"IY", U"IH,EY"},    {U"OW", U"AO,UW"},   {U"OY", U"AO Y,OW,AY"}, {U"UH", U"UW,AH"},  {U"UW", U"UH,OW"},
    {U"B", U"P,D"},       {U"CH", U"T SH,SH,JH,T"}, {U"D", U"T,DH"},  {U"DH", U"D,TH,Z"},  {U"F", U"TH,V,P"},
    {U"G", U"K,D"},       {U"HH", U"F,K"},     {U"JH", U"D ZH,CH,ZH,D"}, {U"K", U"G,T"},   {U"L", U"R,W"},
    {U"M", U"N,B"},       {U"N", U"M,NG"},     {U"NG", U"N,M"},       {U"P", U"B,T"},      {U"R", U"L,W"},
    {U"S", U"Z,SH"},      {U"SH", U"ZH,CH,S"}, {U"T", U"D,K"},        {U"TH", U"F,DH,T"},  {U"V", U"F,B"},
    {U"W", U"UW,V"},     {U"Y", U"IY,IH"},  {U"Z", U"S,ZH"},       {U"ZH", U"SH,JH,Z"}};
// clang-format on

std::u32string_view nearest_in(std::span<const Likeness> table, std::u32string_view symbol) {
  const auto row =
      std::ranges::find_if(table, [&](const Likeness& like) { return is_among(symbol, like.symbols); });
  return row == table.end() ? U"" : row->nearest;
}

/// Finds stand-ins among one voice's symbols. Nothing means that there is none; no tokens, that none is
/// needed.
class StandIns {
 public:
  explicit StandIns(const Frontend& frontend)
      : symbols_(frontend.symbols()), input_(frontend.settings().input) {}

  std::optional<Tokens> of(const std::string& token) const {
    const std::u32string symbol = to_utf32(token);
    if (!std::ranges::any_of(symbol, is_word_character) && (input_ != "phones" || is_pause(symbol)))
      return of_sign(symbol);
    if (input_ == "flite" || input_ == "phones" || token[0] == '@') {
      if (auto phones = of_arpabet(symbol)) return phones;
    }
    if (input_ == "espeak" || input_ == "english") return of_ipa(symbol);
    if (input_ == "phones" || token[0] == '@') return std::nullopt;
    return of_letter(symbol);
  }

 private:
  /// Among given phones any other sign may be one, as in X-SAMPA.
  static bool is_pause(std::u32string_view symbol) { return is_among(symbol, U", . ; : ! ? \" ( ) -"); }

  bool knows(std::u32string_view symbol) const { return symbols_.find(to_utf8(symbol)).has_value(); }

  std::optional<Tokens> first_known(std::u32string_view choices) const {
    const auto found = std::ranges::find_if(choices, [&](char32_t c) { return knows({&c, 1}); });
    return found == choices.end() ? std::nullopt : std::optional(Tokens{to_utf8(*found)});
  }

  std::optional<Tokens> all_known(std::u32string_view letters) const {
    Tokens tokens;
    for (const char32_t c : letters) {
      if (!knows({&c, 1})) return std::nullopt;
      tokens.push_back(to_utf8(c));
    }
    return tokens;
  }

  Tokens of_sign(std::u32string_view sign) const {
    if (is_among(sign, U"' \" ¿ ¡") || sign == U" " || is_invisible(sign[0])) return {};
    Tokens tokens = first_known(nearest_in(kLikePauses, sign)).value_or(Tokens());
    // Words stay apart, as in "and/or".
    if (knows(U" ") && (tokens.empty() || is_among(sign, U"( ["))) tokens.emplace_back(" ");
    return tokens;
  }

  std::optional<Tokens> of_letter(std::u32string_view letter) const {
    if (std::ranges::all_of(letter, is_mark)) return Tokens();
    if (auto like = first_known(nearest_in(kLikeLetters, letter))) return like;
    // A footnote's number, or a sign such as ʼ, is no word.
    if (is_modifier_letter(letter[0]) && !is_unspaced(letter[0])) return Tokens();
    if (is_number(letter[0]) && digit_value(letter[0]) < 0 && decompose(letter).size() == 1) return Tokens();
    std::u32string bare = decompose(letter);
    if (auto parts = all_known(bare)) return parts;
    // Accents only: in the Indic scripts and in kana a mark makes another sound.
    std::erase_if(bare, [](char32_t c) { return is_mark(c) && c < 0x370; });
    for (const std::u32string& plain : {std::u32string(letter), bare, latin_as_ascii(letter)}) {
      std::u32string upper = plain;
      std::ranges::transform(upper, upper.begin(), uppercase);
      for (const std::u32string& choice : {plain, lowercase(plain), upper}) {
        if (auto tokens = all_known(choice)) return tokens;
      }
    }
    return std::nullopt;
  }

  std::optional<Tokens> of_ipa(std::u32string_view phone) const {
    Tokens tokens;
    for (const char32_t c : phone.size() == 1 && (is_modifier_letter(phone[0]) || phone == U"ç")
                                ? std::u32string(phone)
                                : decompose(phone)) {
      std::u32string choices = c + std::u32string(nearest_in(kLikeIpa, {&c, 1}));
      for (std::size_t i = 0; input_ == "english" && i < choices.size(); ++i) {
        for (const std::span<const Likeness> table :
             {std::span<const Likeness>(kLikeIpa), {kLikeEnglishIpa}}) {
          for (const char32_t next : nearest_in(table, choices.substr(i, 1))) {
            if (!is_any_of(next, choices)) choices += next;
          }
        }
      }
      const std::optional<Tokens> like = first_known(choices);
      if (like) tokens.push_back(like->front());
      const bool is_sound = is_letter(c) ? !is_modifier_letter(c) : is_digit(c) && input_ == "english";
      if (!like && is_sound) return std::nullopt;
    }
    return tokens;
  }

  std::optional<Tokens> with_stress(const std::u32string& prefix, std::u32string_view phones,
                                    char32_t stress) const {
    Tokens tokens;
    for (const std::string& phone : spaced_tokens(phones)) {
      const std::u32string name = prefix + to_utf32(phone);
      const std::u32string choices[] = {name + stress, name, name + U'1', name + U'0', name + U'2'};
      const auto* found =
          std::ranges::find_if(choices, [&](const std::u32string& choice) { return knows(choice); });
      if (found == std::end(choices)) return std::nullopt;
      tokens.push_back(to_utf8(*found));
    }
    return tokens;
  }

  std::optional<Tokens> of_arpabet(std::u32string name) const {
    const std::u32string prefix = name.starts_with('@') ? U"@" : U"";
    const char32_t stress = is_digit(name.back()) ? name.back() : U'0';
    name = name.substr(prefix.size(), name.size() - prefix.size() - (is_digit(name.back()) ? 1 : 0));
    if (nearest_in(kLikeArpabet, name).empty()) return std::nullopt;
    // Outwards through the table, so that even a very small corpus has something for every phone. Other
    // inputs may mean something else by these names, and only change the stress.
    std::vector<std::u32string> choices{name};
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (auto tokens = with_stress(prefix, choices[i], stress)) return tokens;
      if (input_ != "flite") return std::nullopt;
      const std::string nearest = to_utf8(nearest_in(kLikeArpabet, choices[i]));
      for (const std::string_view next : split(nearest, ',')) {
        if (!next.empty() && std::ranges::count(choices, to_utf32(next)) == 0)
          choices.push_back(to_utf32(next));
      }
    }
    return std::nullopt;
  }

  const SymbolTable& symbols_;
  const std::string& input_;
};

bool is_spoken(const std::string& token) { return std::ranges::any_of(to_utf32(token), is_word_character); }

/// The word that the token at `index` is in, for a message.
std::string word_around(const Tokens& tokens, std::size_t index, bool each_is_a_word) {
  constexpr std::size_t kReach = 20;
  std::size_t begin = index;
  std::size_t end = index + 1;
  while (!each_is_a_word && begin > 0 && index - begin < kReach && is_spoken(tokens[begin - 1])) --begin;
  while (!each_is_a_word && end < tokens.size() && end - index < kReach && is_spoken(tokens[end])) ++end;
  std::string word;
  for (std::size_t i = begin; i < end; ++i) word += tokens[i];
  return to_utf8(compose(to_utf32(word)));
}

/// The inverse of cutting characters into tokens, with phones back in their braces.
std::string as_text(const Tokens& tokens) {
  std::string text;
  bool in_phones = false;
  for (const std::string& token : tokens) {
    const bool is_phone = token.size() > 1 && token[0] == '@';
    if (is_phone || in_phones) text += !in_phones ? '{' : is_phone ? ' ' : '}';
    text += is_phone ? token.substr(1) : token;
    in_phones = is_phone;
  }
  return to_utf8(compose(to_utf32(in_phones ? text + '}' : text)));
}

/// Collects tokens so that spaces and pauses stand as they do in transcripts, whatever was left out between.
class TokenWriter {
 public:
  void add_written(const std::string& token) {
    if (token == " ") {
      if (!tokens_.empty() && tokens_.back() != " ") tokens_.push_back(token);
      return;
    }
    if (after_gap_ && !nearest_in(kLikePauses, to_utf32(token)).empty() && token != "(" && token != "[")
      close_gap();
    tokens_.push_back(token);
    after_gap_ = ends_in_stand_in_ = false;
  }

  void add_stand_ins(const Tokens& stand_ins) {
    after_gap_ = true;
    for (const std::string& token : stand_ins) {
      if (token == " " || token == "'" || is_spoken(token)) {
        add_written(token);
      } else if (!ends_in_stand_in_ || token != ",") {  // Of two pauses the longer stays.
        close_gap();
        ends_in_stand_in_ = !tokens_.empty() && is_spoken(tokens_.back());
        if (ends_in_stand_in_) tokens_.push_back(token);
      }
    }
  }

  Tokens finish() {
    if (!tokens_.empty() && tokens_.back() == " ") tokens_.pop_back();
    return std::move(tokens_);
  }

 private:
  void close_gap() {
    if (!tokens_.empty() && tokens_.back() == " ") tokens_.pop_back();
    if (std::exchange(ends_in_stand_in_, false)) tokens_.pop_back();
  }

  Tokens tokens_;
  bool after_gap_ = false;
  bool ends_in_stand_in_ = false;  ///< For a pause, but for a space after it.
};

}  // namespace

void fit_phones_to_voice(const Frontend& frontend, Cleaned& cleaned) {
  if (!frontend.settings().uses_dictionary() || frontend.symbols().size() == 1) return;
  const StandIns stand_ins(frontend);
  Tokens fitted;
  for (const std::string& token : cleaned.tokens) {
    const bool is_missing = is_spoken(token) && !frontend.symbols().find(token);
    const std::optional<Tokens> nearest = is_missing ? stand_ins.of(token) : std::nullopt;
    std::ranges::copy(nearest.value_or(Tokens{token}), std::back_inserter(fitted));
  }
  cleaned.tokens = std::move(fitted);
}

std::vector<UnknownSymbol> fit_to_voice(const Frontend& frontend, Cleaned& cleaned) {
  struct Replacement {
    std::size_t row = 0;
    std::optional<Tokens> tokens;
  };
  const Tokens& tokens = cleaned.tokens;
  const StandIns stand_ins(frontend);
  const TextSettings& settings = frontend.settings();
  const bool each_is_a_word = settings.input == "phones" && settings.phone_split != "characters";
  std::vector<UnknownSymbol> unknown;
  std::map<std::string, Replacement> replacements;
  TokenWriter writer;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& token = tokens[i];
    if (frontend.symbols().find(token)) {
      writer.add_written(token);
      continue;
    }
    const auto [entry, is_new] = replacements.try_emplace(token);
    Replacement& replacement = entry->second;
    if (is_new) {
      replacement = {unknown.size(), stand_ins.of(token)};
      unknown.push_back({token, code_points_of(token)});
      if (!replacement.tokens) unknown.back().word = word_around(tokens, i, each_is_a_word);
      for (const std::string& part : replacement.tokens.value_or(Tokens()))
        unknown.back().read_as += part == " " ? "" : part;
    }
    ++unknown[replacement.row].count;
    const bool is_dash = token == "-" && i > 0 && (tokens[i - 1] == " " || tokens[i - 1] == "-");
    writer.add_stand_ins((is_dash ? stand_ins.of("(") : replacement.tokens).value_or(Tokens()));
  }
  cleaned.tokens = writer.finish();
  if (!unknown.empty() && (settings.input == "characters" || settings.input == "espeak"))
    cleaned.text = as_text(cleaned.tokens);
  return unknown;
}

}  // namespace tacodca::text
