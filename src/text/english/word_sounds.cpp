#include "text/english/word_sounds.h"

#include <algorithm>
#include <optional>

#include "text/english/dictionary.h"
#include "text/english/letter_to_sound.h"
#include "text/icu.h"
#include "text/unicode.h"

namespace tacodca::text::english {
namespace {

using Spelling = std::u32string_view;
using Found = std::optional<std::u32string>;

struct Affix {
  Spelling letters;
  std::u32string_view sounds;  ///< American. Empty for "-s" and "-ed", whose sound depends on the stem.
};

// clang-format off
constexpr Affix kSuffixes[] = {
    {U"s"}, {U"es"}, {U"ed"}, {U"ing", U"ɪŋ"}, {U"er", U"əɹ"}, {U"est", U"ᵻst"}, {U"ly", U"li"}, {U"ness", U"nəs"},
    {U"less", U"ləs"}, {U"ful", U"fəl"}, {U"ment", U"mənt"}, {U"able", U"əbəl"}, {U"ish", U"ɪʃ"}, {U"ism", U"ˌɪzəm"},
    {U"ist", U"ɪst"}, {U"ize", U"ˌaɪz"}, {U"ise", U"ˌaɪz"}, {U"y", U"i"}};
constexpr Affix kPrefixes[] = {
    {U"un", U"ʌn"}, {U"re", U"ɹˌiː"}, {U"de", U"dˌiː"}, {U"pre", U"pɹˌiː"}, {U"non", U"nˌɑːn"}, {U"mis", U"mˌɪs"},
    {U"dis", U"dˌɪs"}, {U"sub", U"sˌʌb"}, {U"co", U"kˌoʊ"}, {U"anti", U"ˌænti"}, {U"semi", U"sˌɛmi"},
    {U"over", U"ˌoʊvəɹ"}, {U"under", U"ˌʌndəɹ"}, {U"inter", U"ˌɪntəɹ"}, {U"super", U"sˌuːpəɹ"},
    {U"hyper", U"hˌaɪpəɹ"}, {U"multi", U"mˌʌlti"}, {U"micro", U"mˌaɪkɹoʊ"}, {U"auto", U"ˌɔːtoʊ"}};
constexpr Affix kContractions[] = {
    {U"'s"}, {U"'d", U"d"}, {U"'ll", U"l"}, {U"'ve", U"v"}, {U"'m", U"m"}, {U"'re", U"əɹ"}, {U"n't", U"nt"}};
// clang-format on

bool is_vowel_letter(char32_t c) { return is_any_of(c, U"aeiouy"); }

/// What the stem may have been before a suffix changed it, likeliest first: "hop" is "hope" before "-ed".
std::vector<std::u32string> stem_spellings(Spelling stem, Spelling suffix) {
  const std::u32string plain(stem);
  const std::u32string shorter(stem.substr(0, stem.size() - 1));
  if (suffix == U"s") return stem.ends_with('s') ? std::vector<std::u32string>() : std::vector{plain};
  if (stem.ends_with('i') && suffix != U"ing") return {shorter + U'y', plain};
  if (!is_vowel_letter(suffix[0]) || suffix == U"es") return {plain};
  if (shorter.ends_with(stem.back())) return {plain, shorter};
  if (is_vowel_letter(shorter.back()) || is_any_of(stem.back(), U"cgsuv")) return {plain + U'e', plain};
  return {plain, plain + U'e'};
}

/// Reads words that are in lower case.
class WordBuilder {
 public:
  /// Short words turn up inside names by chance, so the parts of a name must be longer.
  WordBuilder(Accent accent, bool is_name)
      : accent_(accent), is_name_(is_name), shortest_part_(is_name ? 4 : 3) {}

  Sounds say(const std::u32string& word, char label = 0) const {
    if (Found found = shortened(word)) return {*found};
    if (Found found = listed(word, label)) return {*found};
    for (const Affix& ending : kContractions) {
      if (word.size() <= ending.letters.size() || !word.ends_with(ending.letters)) continue;
      Sounds sounds = say(word.substr(0, word.size() - ending.letters.size()));
      if (sounds.ipa.empty()) return sounds;
      const bool needs_vowel = !is_any_of(sounds.ipa.back(), U"ːɹəɪʊi") && !has_vowel(ending.sounds);
      if (ending.sounds.empty()) return {sounds.ipa + std::u32string(s_ending(sounds.ipa)), sounds.guessed};
      return {sounds.ipa + (needs_vowel ? U"ə" : U"") + in_accent(ending.sounds, ending.letters),
              sounds.guessed};
    }
    // The é of "blasé" is never silent.
    const std::u32string respelled = word.ends_with(U'é') ? word.substr(0, word.size() - 1) + U"ay" : word;
    const std::u32string plain = plain_letters(word);
    if (Found found = listed(plain, 0); found && (respelled == word || is_any_of(found->back(), U"iɪ")))
      return {*found};
    if (Found found = built(plain_letters(respelled))) return {*found};
    const bool can_be_said = std::ranges::any_of(plain, is_vowel_letter);
    const std::u32string guess = can_be_said ? guess_sounds(plain_letters(respelled), is_name_) : U"";
    return {guess.empty() ? spelled(plain) : in_accent(guess, plain), true};
  }

  std::u32string spelled(Spelling letters) const {
    std::u32string ipa;
    for (const char32_t& letter : letters)
      ipa += letter == 'a' ? U"ˈeɪ" : listed({&letter, 1}, 0).value_or(U"");
    return with_one_main_stress(ipa);
  }

 private:
  static std::u32string plain_letters(Spelling word) {
    const auto is_ascii = [](char32_t c) { return c < 0x80; };
    std::u32string plain =
        std::ranges::all_of(word, is_ascii) ? std::u32string(word) : lowercase(latin_as_ascii(word));
    std::erase_if(plain, [](char32_t c) { return c < 'a' || c > 'z'; });
    return plain;
  }

  std::u32string in_accent(std::u32string_view american, Spelling word) const {
    return accent_ == Accent::kBritish ? as_british(american, word) : std::u32string(american);
  }

  Found listed(Spelling word, char label) const {
    const std::optional<Entry> entry = find_entry(word, accent_);
    const std::optional<Entry> american = accent_ == Accent::kBritish ? find_entry(word) : std::nullopt;
    const auto has_label = [&](const std::optional<Entry>& e) {
      return e && &e->reading(label) != &e->usual;
    };
    if (entry && (has_label(entry) || !has_label(american))) return entry->reading(label);
    if (!american) return std::nullopt;
    // The British dictionary leaves out regular inflections, which the American one tells from names.
    if (american->kind == WordKind::kName) {
      const Found regular = WordBuilder(Accent::kAmerican, is_name_).inflected(word, 0);
      if (regular && (!is_name_ || regular == american->usual)) return inflected(word, 0);
    }
    return in_accent(american->reading(label), word);
  }

  Found common(Spelling word, char label = 0) const {
    const std::optional<Entry> entry = word.size() >= 3 ? find_entry(word) : std::nullopt;
    return entry && entry->kind == WordKind::kCommon ? listed(word, label) : std::nullopt;
  }

  /// A stem and its suffixes. With `depth` above 0 the stem may itself be built from parts.
  Found inflected(Spelling word, int depth) const {
    for (const auto& [letters, sounds] : kSuffixes) {
      if (word.size() < letters.size() + 2 || !word.ends_with(letters)) continue;
      const bool is_plural = sounds.empty() && letters != U"ed";
      const char label = is_among(letters, U"ed ing er able") ? 'V' : 0;
      for (const std::u32string& stem :
           stem_spellings(word.substr(0, word.size() - letters.size()), letters)) {
        Found ipa = is_plural && depth > 0 && stem.size() >= 3 ? listed(stem, 0) : common(stem, label);
        if (!ipa && depth > 0 && letters != U"y") ipa = built(stem, depth - 1);
        if (!ipa) continue;
        if (sounds.empty()) return *ipa += is_plural ? s_ending(*ipa) : ed_ending(*ipa);
        const bool links_r = (stem.ends_with('r') || stem.ends_with(U"re")) && is_any_of(ipa->back(), U"əː");
        if (links_r && begins_with_vowel(sounds)) *ipa += U'ɹ';
        if (ipa->back() == sounds[0] && sounds[0] == 'l') ipa->pop_back();
        return *ipa + in_accent(sounds, letters);
      }
    }
    return std::nullopt;
  }

  Found prefixed(Spelling word) const {
    for (const auto& [letters, sounds] : kPrefixes) {
      if (!word.starts_with(letters) || word.size() <= letters.size() + shortest_part_) continue;
      if (const Found stem = common(word.substr(letters.size()), 'V'))
        return in_accent(sounds, letters) + *stem;
    }
    return std::nullopt;
  }

  /// If the word can be cut in several ways, the most even one is taken.
  Found compound(Spelling word) const {
    Found best;
    std::size_t shorter_part = shortest_part_ - 1;
    for (std::size_t cut = shortest_part_; cut + shorter_part < word.size(); ++cut) {
      const Found first = common(word.substr(0, cut));
      const Found second = first ? common(word.substr(cut), 'N') : std::nullopt;
      if (!second || word.size() <= 2 * shortest_part_) continue;
      best = with_one_main_stress(*first) + with_secondary_stress(*second);
      shorter_part = std::min(cut, word.size() - cut);
    }
    return best;
  }

  Found built(Spelling word, int depth = 2) const {
    Found found = inflected(word, 0);
    if (!found) found = prefixed(word);
    if (!found && depth > 0) found = inflected(word, depth);
    if (!found) found = compound(word);
    return found ? with_one_main_stress(*found) : found;
  }

  /// A word that is drawn out, as "pleeease" is.
  Found shortened(Spelling word) const {
    std::u32string doubled;
    std::u32string single;
    for (std::size_t begin = 0, end = 0; begin < word.size(); begin = end) {
      end = std::min(word.find_first_not_of(word[begin], begin), word.size());
      doubled.append(std::min<std::size_t>(end - begin, 2), word[begin]);
      single.append(end - begin == 2 ? 2 : 1, word[begin]);
    }
    if (doubled == word) return std::nullopt;
    if (single.size() == 1) return is_among(single, U"m z") ? Found(single) : std::nullopt;
    if (is_among(single, U"no so go to do yo oh as of stop") && doubled != U"too") return listed(single, 0);
    for (const Found& found : {common(doubled), common(single), listed(doubled, 0), listed(single, 0)}) {
      if (found) return found;
    }
    return std::nullopt;
  }

  Accent accent_;
  bool is_name_;
  std::size_t shortest_part_;
};

}  // namespace

Sounds word_sounds(std::u32string_view written, Accent accent, char label) {
  const WordBuilder builder(accent, is_upper(written[0]));
  Sounds sounds = builder.say(lowercase(written), label);
  if (sounds.ipa.empty()) sounds = {builder.spelled(lowercase(written)), true};
  if (has_vowel(sounds.ipa)) sounds.ipa = with_every_syllable_voiced(std::move(sounds.ipa));
  return sounds;
}

}  // namespace tacodca::text::english
