#include "text/numbers.h"

#include <gtest/gtest.h>

#include "tests/text/random_text.h"
#include "text/frontend.h"

namespace tacodca::text {
namespace {

std::string read_in(const std::string& language, std::string_view written) {
  return Frontend({.language = language}).clean(written).text;
}

TEST(Numbers, FollowEachLanguagesSeparators) {
  EXPECT_EQ(read_in("fr", "10\u202F000 et 3,5"), "dix mille et trois virgule cinq");
  EXPECT_EQ(read_in("de", "10.000 und -3,5"), "zehntausend und minus drei komma fünf");
  EXPECT_EQ(read_in("es", "1.000."), "mil.");
  EXPECT_EQ(read_in("es-mx", "1,000."), "mil.");
  EXPECT_EQ(read_in("fr-be", "70"), "septante");
  EXPECT_EQ(read_in("zh", "我有3个，50%"), "我有三个，百分之五十");
}

TEST(Numbers, AreOrdinalsByTheirEnding) {
  EXPECT_EQ(read_in("fr", "le 1er, la 2e"), "le premier, la deuxième");
  EXPECT_EQ(read_in("de", "ihr 4. Anlauf, die 2. Tür, in der 3. Reihe"),
            "ihr vierter anlauf, die zweite tür, in der dritten reihe");
  EXPECT_EQ(read_in("de", "Er hat 4. Dann"), "er hat vier. dann");
  EXPECT_EQ(read_in("tr", "4. kat"), "dördüncü kat");
}

TEST(Numbers, GiveMoneyAndUnitsTheirForms) {
  EXPECT_EQ(read_in("fr", "1 €, 3 $, 2 millions €"), "un euro, trois dollars, deux millions d'euros");
  EXPECT_EQ(read_in("de", "1 € oder 3,50 €"), "ein euro oder drei euro fünfzig");
  EXPECT_EQ(read_in("es", "$3,50 y 5 km"), "tres dólares con cincuenta y cinco kilómetros");
  EXPECT_EQ(read_in("it", "3,50 €"), "tre euro e cinquanta");
  EXPECT_EQ(read_in("ru", "2 ₽, 5 ₽, 5 $"), "два рубля, пять рублей, пять долларов");
}

TEST(Numbers, MakeDatesTimesAndRanges) {
  EXPECT_EQ(read_in("fr", "le 01/03/2000 à 9:05"), "le premier mars deux mille à neuf heures cinq");
  EXPECT_EQ(read_in("fr", "n° 2, 10-15 min, 1/2 litre"), "numéro deux, dix à quinze minutes, un demi litre");
  EXPECT_EQ(read_in("de", "am 24.12.2000 um 1:00 Uhr"),
            "am vierundzwanzigsten dezember zweitausend um ein uhr");
  EXPECT_EQ(read_in("de", "vom 3.-5. Mai"), "vom dritten bis zum fünften mai");
  EXPECT_EQ(read_in("es", "el 5/6/2000, 3-4 días"), "el cinco de junio de dos mil, tres a cuatro días");
  EXPECT_EQ(read_in("ru", "5 мая 2001 г. и в 2002 году"),
            "пятого мая две тысячи первого года и в две тысячи втором году");
  EXPECT_EQ(read_in("ru", "2005 книг"), "две тысячи пять книг");
}

TEST(Numbers, ReadSumsAsShopsWriteThem) {
  EXPECT_EQ(read_in("fr", "0,50 € ou 0,05 €"), "cinquante centimes ou cinq centimes");
  EXPECT_EQ(read_in("de", "5,- €, 1 Mio. und 2 Mrd. Euro"),
            "fünf euro, eine million und zwei milliarden euro");
  EXPECT_EQ(read_in("ru", "5 руб. за всё"), "пять рублей за всё");
}

TEST(Numbers, StayWhereIcuLacksTheLanguage) {
  for (const char* language : {"und", "auto", "zz"}) EXPECT_EQ(read_in(language, "3 x"), "3 x");
}

TEST(Numbers, AreUncertainWhereGrammarDecides) {
  using Texts = std::vector<std::u32string>;
  EXPECT_EQ(spell_numbers(U"3 rues, 21 rues, 1 €, le 2e, à 14:30", "fr").uncertain, (Texts{U"21", U"14:30"}));
  EXPECT_EQ(spell_numbers(U"am 4. Mai, ihr 4. Anlauf, 5 Tage", "de").uncertain, Texts{U"4."});
  EXPECT_EQ(spell_numbers(U"с 5 друзьями", "ru").uncertain, Texts{U"5"});
}

TEST(Numbers, NeverLeaveADigit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const std::string text = testing::random_text(random);
    for (const char* language : {"fr", "de", "es", "it", "ru", "ja"})
      EXPECT_EQ(read_in(language, text).find_first_of("0123456789"), std::string::npos) << language << text;
  }
}

}  // namespace
}  // namespace tacodca::text
