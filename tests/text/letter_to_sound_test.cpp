#include "text/english/letter_to_sound.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "io/text_file.h"
#include "text/alphabets.h"
#include "text/english/sounds.h"
#include "text/unicode.h"

namespace tacodca::text::english {
namespace {

/// As ARPAbet, in which a vowel's stress is apart from its name.
std::vector<std::string> unstressed_phones(std::u32string_view ipa) {
  std::vector<std::string> phones = arpabet_of_ipa(ipa);
  for (std::string& phone : phones) std::erase_if(phone, is_digit);
  return phones;
}

TEST(LetterToSound, GuessesMostWordsThatItNeverSaw) {
  const std::filesystem::path build =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::string file = io::read_text_file(build / "english" / "held-out-words.txt");
  const std::vector<std::string_view> rows = split(trim(file), '\n');
  ASSERT_EQ(rows.size(), 5000);
  const auto right = std::ranges::count_if(rows, [](std::string_view row) {
    const std::u32string word = to_utf32(split(row, ' ')[0]);
    return unstressed_phones(guess_sounds(lowercase(word), is_upper(word[0]))) ==
           unstressed_phones(to_utf32(split(row, ' ')[1]));
  });
  fmt::print("{} of {} are right\n", right, rows.size());
  EXPECT_GE(right, 3500);
}

TEST(LetterToSound, EveryWordHasOneMainStressAndEverySyllableAVowel) {
  EXPECT_EQ(with_every_syllable_voiced(U"tˈʌmblɹ"), U"tˈʌmbləɹ");
  EXPECT_EQ(with_every_syllable_voiced(U"blktʃˈeɪn"), U"bəlktʃˈeɪn");
  EXPECT_EQ(with_every_syllable_voiced(U"stɹˈɛŋθs fˈɪlmz"), U"stɹˈɛŋθs fˈɪlmz");
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::u32string word(3 + random() % 10, 0);
    for (char32_t& letter : word) letter = 'a' + random() % 26;
    word[random() % word.size()] = U"aiou"[random() % 4];
    const std::u32string ipa = guess_sounds(word, trial % 2 == 0);
    EXPECT_EQ(std::ranges::count(ipa, kMainStress), ipa.empty() ? 0 : 1) << to_utf8(word);
    EXPECT_EQ(with_every_syllable_voiced(ipa), ipa) << to_utf8(word);
  }
}

}  // namespace
}  // namespace tacodca::text::english
