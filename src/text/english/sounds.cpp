#include "text/english/sounds.h"

#include <algorithm>

#include "text/alphabets.h"
#include "text/cursor.h"

namespace tacodca::text::english {
namespace {

constexpr std::u32string_view kStresses = U"ˈˌ";

/// 0 for stops and fricatives, and outside the word.
int sonority(char32_t c) {
  if (is_any_of(c, U"mnŋ")) return 1;
  if (is_any_of(c, U"lɹ")) return c == 'l' ? 2 : 3;
  return is_ipa_vowel(c) || is_any_of(c, U"ˈˌːjw") ? 4 : 0;
}

struct SoundChange {
  std::u32string_view from;
  std::u32string_view to;
};

}  // namespace

bool has_vowel(std::u32string_view ipa) { return std::ranges::any_of(ipa, is_ipa_vowel); }

bool begins_with_vowel(std::u32string_view ipa) {
  return is_ipa_vowel(at(ipa, ipa.find_first_not_of(kStresses)));
}

std::u32string with_one_main_stress(std::u32string ipa) {
  std::size_t main = ipa.rfind(kMainStress);
  if (main == ipa.npos) main = ipa.find(kSecondaryStress);
  if (main != ipa.npos) {
    ipa = with_secondary_stress(std::move(ipa));
    ipa[main] = kMainStress;
    return ipa;
  }
  auto vowel = std::ranges::find_if(ipa, [](char32_t c) { return is_ipa_vowel(c) && !is_any_of(c, U"əᵻ"); });
  if (vowel == ipa.end()) vowel = std::ranges::find_if(ipa, is_ipa_vowel);
  if (vowel != ipa.end()) ipa.insert(vowel, kMainStress);
  return ipa;
}

std::u32string with_secondary_stress(std::u32string ipa) {
  std::ranges::replace(ipa, kMainStress, kSecondaryStress);
  return ipa;
}

std::u32string with_every_syllable_voiced(std::u32string ipa) {
  for (std::size_t i = 0; i < ipa.size(); ++i) {
    const int own = sonority(ipa[i]);
    if (own > 0 && own < 4 && sonority(at(ipa, i - 1)) < own && sonority(at(ipa, i + 1)) < own)
      ipa.insert(i++, 1, U'ə');
  }
  return ipa;
}

std::u32string_view s_ending(std::u32string_view stem) {
  const char32_t last = at(stem, stem.size() - 1);
  return is_any_of(last, U"szʃʒ") ? U"ᵻz" : is_any_of(last, U"fkptθ") ? U"s" : U"z";
}

std::u32string_view ed_ending(std::u32string_view stem) {
  const char32_t last = at(stem, stem.size() - 1);
  return is_any_of(last, U"td") ? U"ᵻd" : is_any_of(last, U"fkpsʃθ") ? U"t" : U"d";
}

std::u32string as_british(std::u32string_view american, std::u32string_view spelling) {
  const auto is_spelled = [&](std::u32string_view letters) {
    return spelling.find(letters) != spelling.npos;
  };
  const bool has_short_o = is_spelled(U"o");
  const bool has_long_o =
      !has_short_o || is_spelled(U"au") || is_spelled(U"aw") || is_spelled(U"al") || is_spelled(U"ough");
  const SoundChange changes[] = {{U"eɪ", U"eɪ"},
                                 {U"aɪ", U"aɪ"},
                                 {U"aʊ", U"aʊ"},
                                 {U"ɔɪ", U"ɔɪ"},
                                 {U"oʊ", U"əʊ"},
                                 {U"æ", U"a"},
                                 {U"ɑːɹ", U"ɑːɹ"},
                                 {U"ɔːɹ", U"ɔːɹ"},
                                 {U"ɪɹ", U"iəɹ"},
                                 {U"ɛɹ", U"eəɹ"},
                                 {U"ʊɹ", U"ʊəɹ"},
                                 {U"ɑː", has_short_o ? U"ɒ" : U"ɑː"},
                                 {U"ɔː", has_long_o ? U"ɔː" : U"ɒ"}};
  std::u32string british;
  for (Cursor cursor{american}; !cursor.at_end();) {
    const std::size_t begin = cursor.position;
    const auto* change =
        std::ranges::find_if(changes, [&](const SoundChange& c) { return cursor.take(c.from); });
    if (change == std::end(changes)) ++cursor.position;
    const std::u32string_view taken = american.substr(begin, cursor.position - begin);
    const bool keeps_r = taken.ends_with(U'ɹ') && begins_with_vowel(cursor.rest());
    british += keeps_r || change == std::end(changes) ? taken : change->to;
    if (!keeps_r && british.ends_with(U'ɹ')) british.pop_back();
  }
  return british;
}

std::u32string in_espeak_conventions(std::u32string_view ipa, Accent accent) {
  std::u32string said;
  for (Cursor cursor{ipa}; !cursor.at_end();) {
    const char32_t before = cursor.peek(-1);
    const bool after_vowel = is_ipa_vowel(before) || is_any_of(before, U"ːɹ");
    if (accent == Accent::kBritish) {
      said += cursor.take(U'ᵻ') ? U'ɪ' : ipa[cursor.position++];
    } else if (cursor.take(U"əɹ") || cursor.take(U"ɜːɹ")) {
      said += cursor.peek(-2) == U'ə' ? U"ɚ" : U"ɜː";
      if (begins_with_vowel(cursor.rest())) said += U'ɹ';
    } else if (after_vowel && is_ipa_vowel(cursor.peek(1)) && !cursor.rest().starts_with(U"tən") &&
               cursor.take('t')) {
      said += U'ɾ';
    } else {
      said += ipa[cursor.position++];
    }
  }
  return said;
}

}  // namespace tacodca::text::english
