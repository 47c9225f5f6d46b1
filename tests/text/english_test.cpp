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
                   {"MP3 B-52", "M P three B-fifty-two"},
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

TEST(English, TellsAnAbbreviationsDotFromAFullStop) {
  expect_readings({{"We live on Oak St. It is quiet.", "We live on Oak street. It is quiet."},
                   {"at Elm Dr. The end", "at Elm drive. The end"},
                   {"Ask Dr. Who at Mount St. Helens", "Ask doctor Who at Mount saint Helens"},
                   {"I said no. 5 people came.", "I said no. five people came."},
                   {"room no. 5 is free", "room number five is free"},
                   {"6 ft. tall, 3 lbs. each, 2 oz.", "six feet tall, three pounds each, two ounces."},
                   {"King Jr. Day (figs, etc.)", "King junior Day (figs, et cetera)"}});
}

TEST(English, ReadsRanges) {
  expect_readings({{"$4-5 million", "four to five million dollars"},
                   {"£4 to £5bn", "four to five billion pounds"},
                   {"$5-$10", "five dollars to ten dollars"},
                   {"gave $5 to 10 people", "gave five dollars to ten people"},
                   {"2pm-5pm", "two P M to five P M"},
                   {"7 am - 9:30 am", "seven A M to nine thirty A M"},
                   {"10%-20%", "ten percent to twenty percent"},
                   {"1500-1600 kg", "one thousand five hundred to one thousand six hundred kilograms"},
                   {"May 3-5", "May third to fifth"},
                   {"1914 – 1918", "nineteen fourteen to nineteen eighteen"},
                   {"in 1990—20 came", "in nineteen ninety - twenty came"},
                   {"7-2 = 5", "seven minus two equals five"}});
}

TEST(English, ReadsDatesInEveryOrder) {
  expect_readings({{"Jan 15", "January fifteenth"},
                   {"15.01.2020", "the fifteenth of January, twenty twenty"},
                   {"on the 3rd Feb. 1999", "on the third of February nineteen ninety-nine"},
                   {"3/15/98", "March fifteenth, ninety-eight"},
                   {"7-Oct-2011", "the seventh of October, twenty eleven"},
                   {"Tues., Aug 9", "Tuesday, August ninth"},
                   {"due 4/30", "due April thirtieth"},
                   {"3Q2019", "the third quarter of twenty nineteen"},
                   {"Jan may 3 times", "Jan may three times"}});
}

TEST(English, ReadsAShortMonthOrDayWithNoDateBesideIt) {
  expect_readings({{"in Sept. or early Oct.", "in September or early October."},
                   {"on Wed., or next Tues", "on Wednesday, or next Tuesday"},
                   {"Thurs 3/14 or Friday 3/15", "Thursday March fourteenth or Friday March fifteenth"},
                   {"by Sun Tzu, by Jan", "by Sun Tzu, by Jan"}});
}

TEST(English, ReadsTheShorthandOfMailAndNews) {
  expect_readings(
      {{"Pls come w/ Lee et al. (w/o me), thx", "please come with Lee et al (without me), thanks"},
       {"Rt. 1 to St. James's St.", "route one to saint James's street."},
       {"order #A1 took 2h 10m", "order number A one took two hours ten minutes"},
       {"8.1M, up 12 pts", "eight point one million, up twelve points"},
       {"1/2 a cup at 3:1, John 3:1", "half a cup at three to one, John three one"},
       {"ran it in 3:45:01", "ran it in three hours forty-five minutes and one second"},
       {"1-800-555-0100", "one, eight hundred, five five five, zero one zero zero"}});
}

TEST(English, TellsAmountsFromCodes) {
  expect_readings(
      {{"10 000 or 1 234 567",
        "ten thousand or one million two hundred thirty-four thousand five hundred sixty-seven"},
       {"250 500", "two hundred fifty five hundred"},
       {"22/3, 1/100, 2019/20", "twenty-two over three, one hundredth, twenty nineteen twenty"},
       {"(212) 555-0142", "two one two, five five five, zero one four two"},
       {"+44 20 7946 0958", "plus four four, two zero, seven nine four six, zero nine five eight"},
       {"call 911, PIN 4821", "call nine one one, PIN four eight two one"},
       {"10.0.0.12", "one zero dot zero dot zero dot one two"},
       {"٣ and ３", "three and three"}});
}

TEST(English, ReadsUnitsAndRates) {
  expect_readings({{"$9/mo or €2/person", "nine dollars per month or two euros per person"},
                   {"3 kg/m2", "three kilograms per square meter"},
                   {"9.8 m/s²", "nine point eight meters per second squared"},
                   {"1 sq ft, a 5-km race", "one square foot, a five-kilometer race"},
                   {"5'10\"", "five feet ten inches"},
                   {"\"take 5\" and 5 in a box", "\"take five\" and five in a box"},
                   {"5m users", "five million users"}});
}

TEST(English, ReadsAddresses) {
  expect_readings(
      {{"350 W. 5th Ave, Apt 4", "three fifty west fifth avenue, apartment four"},
       {"Salem, OR 97301-1234", "Salem, Oregon nine seven three zero one, one two three four"},
       {"ZIP code 90210, 90210 cats",
        "ZIP code nine zero two one zero, ninety thousand two hundred ten cats"},
       {"Lee, MD, of Reno, NV.", "Lee, M D, of Reno, Nevada."},
       {"https://example.org/a_b2.", "H T T P S colon slash slash example dot org slash A underscore B two."},
       {"kim.lee@example.edu, notes.txt", "kim dot lee at example dot E D U, notes dot T X T"},
       {"He left.It was late", "He left.It was late"}});
}

TEST(English, SpellsInitialismsButNotWordsInCapitals) {
  expect_readings({{"The CEO of IBM, the FBI's TVs", "The C E O of I B M, the F B I's T V's"},
                   {"OW, it hurts", "OW, it hurts"},
                   {"NASA is NOT in the US", "NASA is NOT in the U S"},
                   {"TELL US WHO IT IS, DON'T WAIT", "TELL US WHO IT IS, DON'T WAIT"}});
}

TEST(English, ReadsRomanNumeralsAfterAnyName) {
  expect_readings({{"Rameses II, Thutmose III, Henry V of England",
                    "Rameses the second, Thutmose the third, Henry the fifth of England"},
                   {"type II, Super Bowl XLII", "type two, Super Bowl forty-two"},
                   {"told Charles I was Malcolm X", "told Charles I was Malcolm X"}});
}

TEST(English, ReadsNumeralsOfRulersAndHeadings) {
  expect_readings({{"Elizabeth I ruled.", "Elizabeth the first ruled."},
                   {"under Charles I taxes rose", "under Charles the first taxes rose"},
                   {"Mary I love you", "Mary I love you"},
                   {"IV.", "four."},
                   {"I.", "one."},
                   {"XI. The Storm", "eleven. The Storm"},
                   {"V. Smith has an IV.", "V. Smith has an I V."},
                   {"Chapter 01, track 007", "Chapter one, track seven"}});
}

TEST(English, SpellsInitialismsThatLookLikeWords) {
  expect_readings({{"FAQ LED AT&T, two LEDs", "F A Q L E D A T and T, two L E D's"},
                   {"AT&T and the WHO", "A T and T and the W H O"},
                   {"HE LED THE ARMY", "HE LED THE ARMY"}});
}

TEST(English, NamesAGreekLetterThatStandsForAQuantity) {
  expect_readings({{"The area is π times two.", "The area is pi times two."},
                   {"2πr, Δx or rθ", "two pi r, delta x or r theta"},
                   {"a β-blocker, 5 µm", "a beta-blocker, five micrometers"},
                   {"Σοφία", "Σοφία"}});
}

TEST(English, ReadsPowersAndIndices) {
  expect_readings({{"10⁶ cells", "ten to the power of six cells"},
                   {"CO₂, NO₂, H₂O", "C O two, N O two, H two O"},
                   {"of x² and (y)³", "of x squared and (y) cubed"},
                   {"10⁻¹² or x^4", "ten to the power of minus twelve or x to the power of four"},
                   {"2.5e-3", "two point five times ten to the power of minus three"}});
}

TEST(English, ReadsWhatPeopleTypeAboutComputersAndScores) {
  expect_readings(
      {{"00:02:10, 01:30:00", "two minutes and ten seconds, one hour thirty minutes"},
       {"got 7/10 on the quiz", "got seven out of ten on the quiz"},
       {"Rating: 4/5", "Rating: four out of five"},
       {"got 7/10 of it", "got seven tenths of it"},
       {"Python 3.12, Ubuntu 22.04", "Python three point twelve, Ubuntu twenty-two point oh four"},
       {"east of Reno 2.68 miles", "east of Reno two point six eight miles"},
       {"Add 3.25 cups", "Add three point two five cups"},
       {"config.yaml, main.cpp, notes.qmd", "config dot yaml, main dot C P P, notes dot Q M D"},
       {"file(s) and box(es) of f(s)", "files and boxes of f(s)"},
       {"12 fl oz or 1 fl. oz. each", "twelve fluid ounces or one fluid ounce each"}});
}

TEST(English, JoinsAWordThatALineEndWraps) {
  expect_readings({{"com-\npletely, com- \r\n  pletely", "completely, completely"},
                   {"well-\nknown Anglo-\nSaxon", "well-known Anglo-Saxon"},
                   {"pre-\nand post-war", "pre- and post-war"}});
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
