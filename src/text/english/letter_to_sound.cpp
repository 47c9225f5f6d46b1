// A beam search from the end of the word. scripts/english/letter_to_sound.py makes the same features.

#include "text/english/letter_to_sound.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "text/english/dictionary.h"
#include "text/english/network.h"
#include "text/english/sounds.h"
#include "text/unicode.h"

namespace tacodca::text::english {
namespace {

constexpr int kLettersBefore = 7;
constexpr int kLettersAfter = 6;
constexpr std::size_t kBeamSize = 6;
/// How far behind the best a guess may fall, in log probability.
constexpr float kBeamWidth = 4;
/// What a guess gains for each sound that it shares with a relative in the dictionary.
constexpr float kAnalogyBonus = 0.35;
constexpr std::size_t kSharedLetters = 4;

struct Guess {
  float score = 0;
  std::u32string ipa;
  std::array<std::string_view, 4> next_sounds;  ///< The labels of the letters that follow, nearest first.
  int vowels = 0;
  bool is_stressed = false;

  Guess preceded_by(std::string_view label, float log_probability) const {
    const std::u32string sounds = label == "-" ? U"" : to_utf32(label);
    return {score + log_probability,
            sounds + ipa,
            {label, next_sounds[0], next_sounds[1], next_sounds[2]},
            vowels + (has_vowel(sounds) ? 1 : 0),
            is_stressed || is_any_of(kMainStress, sounds)};
  }
};

/// Without the marks of stress and length, and the differences of vowel that only follow from stress.
std::u32string unstressed(std::u32string ipa) {
  std::erase_if(ipa, is_modifier_letter);
  std::ranges::replace(ipa, U'ᵻ', U'ɪ');
  std::ranges::replace_if(ipa, [](char32_t c) { return is_any_of(c, U"ʌɜ"); }, U'ə');
  return ipa;
}

/// The reading of the longest word in the dictionary that `word` begins with, or ends with.
std::u32string reading_within(std::u32string_view word, bool at_end) {
  for (std::size_t cut = 1; cut + kSharedLetters <= word.size(); ++cut) {
    if (const auto entry = find_entry(word.substr(at_end ? cut : 0, word.size() - cut))) return entry->usual;
  }
  return {};
}

/// A word most often sounds as its relatives do: "rustler" as "rustle", and "bioenergy" as "energy".
/// Guesses that differ only in stress add up.
const Guess& best_by_analogy(const std::vector<Guess>& beam, std::u32string_view word) {
  std::vector<std::u32string> beginnings = readings_beside(word, kSharedLetters);
  beginnings.push_back(reading_within(word, /*at_end=*/false));
  std::ranges::transform(beginnings, beginnings.begin(), unstressed);
  const std::u32string ending = unstressed(reading_within(word, /*at_end=*/true));
  std::map<std::u32string, float> likelihoods;
  for (const Guess& guess : beam) {
    const std::u32string sounds = unstressed(guess.ipa);
    auto shared =
        std::mismatch(sounds.rbegin(), sounds.rend(), ending.rbegin(), ending.rend()).first - sounds.rbegin();
    for (const std::u32string& beginning : beginnings)
      shared += std::ranges::mismatch(sounds, beginning).in1 - sounds.begin();
    likelihoods[sounds] += std::exp(guess.score - beam[0].score + kAnalogyBonus * shared);
  }
  return *std::ranges::max_element(beam, {},
                                   [&](const Guess& guess) { return likelihoods[unstressed(guess.ipa)]; });
}

}  // namespace

std::u32string guess_sounds(std::u32string_view word, bool is_name) {
  static const Network kModel(letter_to_sound_bytes());
  const std::string padded =
      std::string(kLettersBefore, '#') + to_utf8(word) + std::string(kLettersAfter, '#');
  std::vector<Guess> beam(1);
  for (std::size_t place = word.size(); place-- > 0;) {
    std::vector<float> letters;
    for (int i = 0; i <= kLettersBefore + kLettersAfter; ++i)
      kModel.embed(padded.substr(place + i, 1), letters);
    std::vector<Guess> longer;
    for (const Guess& guess : beam) {
      std::vector<float> input = letters;
      for (const std::string_view sound : guess.next_sounds) kModel.embed('/' + std::string(sound), input);
      kModel.embed(std::to_string(std::min(guess.vowels, 4)) + (guess.is_stressed ? '1' : '0'), input);
      kModel.embed(is_name ? "name" : "word", input);
      const std::vector<float> scores = kModel.classify(std::move(input));
      const float least = std::ranges::max(scores) - kBeamWidth;
      for (std::size_t label = 0; label < scores.size(); ++label) {
        if (scores[label] >= least)
          longer.push_back(guess.preceded_by(kModel.labels()[label], scores[label]));
      }
    }
    std::ranges::stable_sort(longer, std::greater(), &Guess::score);
    beam.clear();
    for (Guess& guess : longer) {
      if (beam.size() < kBeamSize && guess.score >= longer[0].score - kBeamWidth)
        beam.push_back(std::move(guess));
    }
  }
  const std::u32string& ipa = best_by_analogy(beam, word).ipa;
  return has_vowel(ipa) ? with_one_main_stress(with_every_syllable_voiced(ipa)) : U"";
}

}  // namespace tacodca::text::english
