#include "text/english.h"

#include <gtest/gtest.h>

#include <set>

#include "tests/text/random_text.h"
#include "text/number_words.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

std::string spoken(std::string_view written) { return to_utf8(normalize_english(tidy(to_utf32(written)))); }

void expect_readings(std::initializer_list<std::pair<const char*, const char*>> readings) {
  for (const auto& [written, expected] : readings) EXPECT_EQ(spoken(written), expected);
}

TEST(English, ReadsNumbers) {
  expect_readings({{"Room 4.", "Room four."},
                   {"0", "zero"},
                   {"1,000,001", "one million one"},
                   {"1,984", "one thousand nine hundred eighty-four"},
                   {"1,2,3", "one,two,three"},
                   {"3.14", "three point one four"},
                   {"by .5", "by point five"},
                   {"007", "zero zero seven"},
                   {"-5 or −2.5", "minus five or minus two point five"},
                   {"10–20", "ten to twenty"},
                   {"4-4-2", "four four two"},
                   {"MP3 B-52", "MP three B-fifty-two"},
                   {"v1.2.10", "v one point two point ten"},
                   {"555-0142", "five five five, zero one four two"},
                   {"500-1000", "five hundred to one thousand"}});
}

TEST(English, ReadsOrdinalsAndFractions) {
  expect_readings(
      {{"1,204th", "one thousand two hundred fourth"},
       {"1st 22nd 3RD 12th 40th 100th", "first twenty-second third twelfth fortieth one hundredth"},
       {"1/2 3/4 ⅔", "one half three quarters two thirds"},
       {"2 1/2 km or 1⅛", "two and a half kilometers or one and an eighth"},
       {"24/7", "twenty-four seven"}});
}

TEST(English, ReadsYearsAndDates) {
  expect_readings({{"1984", "nineteen eighty-four"},
                   {"1900, 1905, 1066", "nineteen hundred, nineteen oh five, ten sixty-six"},
                   {"2000, 2005, 2024", "two thousand, two thousand five, twenty twenty-four"},
                   {"4512", "four thousand five hundred twelve"},
                   {"the 1980s and 90's", "the nineteen eighties and nineties"},
                   {"Nov. 22, 1963", "November twenty-second, nineteen sixty-three"},
                   {"May 1990", "May nineteen ninety"},
                   {"2024-03-01", "March first, twenty twenty-four"}});
}

TEST(English, ReadsMoneyAndMeasures) {
  expect_readings({{"$3.50", "three dollars, fifty cents"},
                   {"$1.01 $0.5 $2.00 $0", "one dollar, one cent fifty cents two dollars zero dollars"},
                   {"$1984.", "one thousand nine hundred eighty-four dollars."},
                   {"£2.5 million", "two point five million pounds"},
                   {"$5k or 20 €", "five thousand dollars or twenty euros"},
                   {"$1.234", "one point two three four dollars"},
                   {"12.5% of 1 kg", "twelve point five percent of one kilogram"},
                   {"-4°C", "minus four degrees Celsius"},
                   {"95 ℃, № 8", "ninety-five degrees Celsius, number eight"},
                   {"R&D #1", "R and D number one"}});
}

TEST(English, ReadsTimes) {
  expect_readings({{"7:05 pm", "seven oh five P M"},
                   {"at 7:00 a.m. sharp", "at seven A M sharp"},
                   {"at 7 p.m. We left", "at seven P M. We left"},
                   {"9.30am", "nine thirty A M"},
                   {"7:00, 14:00, 23:59", "seven o'clock, fourteen hundred, twenty-three fifty-nine"},
                   {"5 amber", "five amber"}});
}

TEST(English, ReadsAbbreviationsByTheirNeighbours) {
  expect_readings({{"Dr. Hale", "doctor Hale"},
                   {"see dr. hale", "see doctor hale"},
                   {"Mr and Mrs. Lee", "mister and missus Lee"},
                   {"St. Paul lives on Elm St.", "saint Paul lives on Elm street."},
                   {"on 42nd St. today", "on forty-second street today"},
                   {"No. 5 said no.", "number five said no."},
                   {"Gen. Lee, the next gen. of", "general Lee, the next gen. of"},
                   {"figs, etc. Then, e.g. plums", "figs, et cetera. Then, for example plums"},
                   {"Henry VIII, World War II, and I", "Henry the eighth, World War two, and I"}});
}

TEST(English, NoNumberIsTooLong) {
  const std::string forty = "1234567890123456789012345678901234567890";
  EXPECT_EQ(spoken(forty), digit_words(forty));
  EXPECT_TRUE(spoken(forty).starts_with("one two three four"));
  EXPECT_EQ(spoken("$" + forty), digit_words(forty) + " dollars");
  EXPECT_TRUE(spoken(forty + "th").ends_with("nine zeroth"));
  EXPECT_EQ(cardinal_words("1" + std::string(33, '0')), "one decillion");
}

TEST(English, DifferentNumbersSoundDifferent) {
  std::set<std::string> heard;
  for (int number = 0; number < 3000; ++number) {
    EXPECT_TRUE(heard.insert(cardinal_words(std::to_string(number))).second) << number;
    EXPECT_TRUE(heard.insert(ordinal_words(std::to_string(number))).second) << number;
  }
}

TEST(English, NeverLeavesADigit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = testing::random_text(random);
    EXPECT_EQ(spoken(text).find_first_of("0123456789"), std::string::npos) << text;
  }
}

}  // namespace
}  // namespace tacodca::text
