#include "io/text_file.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::io {
namespace {

using namespace tacodca::testing;
using namespace std::string_literals;

std::string decoded(std::string_view bytes, std::string_view encoding = "auto") {
  return decode_text(bytes, "list.csv", encoding, "data.encoding");
}

std::string refusal(std::string_view bytes, std::string_view encoding = "auto") {
  return error_of([&] { decoded(bytes, encoding); });
}

template <class Unit>
std::string bytes_of(const std::basic_string<Unit>& text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t index = 0; index < sizeof(Unit); ++index) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Unit) - 1 - index : index));
    }
  }
  return bytes;
}

void expect_all_forms_agree(const std::string& utf8, const std::u16string& utf16,
                            const std::u32string& utf32) {
  EXPECT_EQ(decoded(utf8), utf8);
  EXPECT_EQ(decoded("\uFEFF" + utf8), utf8);
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(decoded(bytes_of(utf16, big_endian), big_endian ? "utf-16be" : "utf-16"), utf8);
    EXPECT_EQ(decoded(bytes_of(u"\uFEFF" + utf16, big_endian)), utf8);
    EXPECT_EQ(decoded(bytes_of(utf32, big_endian), big_endian ? "utf-32be" : "utf-32"), utf8);
    EXPECT_EQ(decoded(bytes_of(U"\uFEFF" + utf32, big_endian)), utf8);
  }
}

#define EXPECT_ALL_FORMS_AGREE(text) expect_all_forms_agree(text, u##text, U##text)

TEST(TextFile, EveryUnicodeFormReadsAlikeByItsMarkOrItsName) {
  EXPECT_ALL_FORMS_AGREE("");
  EXPECT_ALL_FORMS_AGREE("Hi");
  EXPECT_ALL_FORMS_AGREE("a1|Good morning.\n\na2|Żółw 🐢\n");
  EXPECT_ALL_FORMS_AGREE("Дом стоит.\n");
  EXPECT_ALL_FORMS_AGREE("a1|今天天气很好，我们一起去公园。\n");
  EXPECT_ALL_FORMS_AGREE("a1|あさごはんをたべてからでかけました\n");
}

TEST(TextFile, EveryLineEndKeepsTheLineNumbers) {
  for (const std::string end : {"\n", "\r\n", "\r", "\r\r\n", "\u0085", "\u2028"}) {
    std::string text = "a";
    text.append(end).append(end).append("b").append(end);
    EXPECT_EQ(decoded(text), "a\n\nb\n");
  }
  EXPECT_EQ(decoded("a\r\nb\nc\rd"), "a\nb\nc\nd");
  EXPECT_EQ(decoded("a\u2028b\nc"), "a\u2028b\nc");
}

TEST(TextFile, JoinedFilesLoseTheirMarksAndCtrlZ) {
  EXPECT_EQ(decoded("\uFEFFone\r\n\x1A\uFEFFtwo\r\n\x1A"), "one\ntwo\n");
  EXPECT_EQ(decoded(bytes_of(u"\uFEFFone\r\n"s, false) + "\x1A"), "one\n");
}

TEST(TextFile, NoEncodingIsGuessed) {
  for (const std::string& bytes : {"caf\xE9"s, "\xD8\x65ka te\xE8\x65"s, "\xC4\xEE\xEC \xF1\xF2\xEE\xE8\xF2"s,
                                   "don\xD5t"s, bytes_of(u"one"s, false), "\x1B$B$\"\x1B(B"s}) {
    EXPECT_TRUE(contains(refusal("a\n" + bytes), "list.csv:2: "));
    EXPECT_TRUE(contains(refusal("a\n" + bytes), "--set data.encoding="));
  }
}

TEST(TextFile, ADeclaredEncodingIsFollowedUnlessAMarkOrTheUserSaysOtherwise) {
  for (const std::string start :
       {"<?xml version='1.0' encoding = 'ISO-8859-2'?>", "<!DOCTYPE html><meta charset=windows-1250>",
        R"(<html><meta http-equiv="Content-Type" content="text/html; charset=cp1250">)"}) {
    EXPECT_EQ(decoded(start + "\xD8"), start + "Ř");
    EXPECT_EQ(decoded(start + "\xD8", "windows-1252"), start + "Ø");
    EXPECT_EQ(decoded("\uFEFF" + start + "Ř"), start + "Ř");
  }
  const std::string from_dotnet = R"(<?xml version="1.0" encoding="utf-16"?>Ř)";
  EXPECT_EQ(decoded(from_dotnet), from_dotnet);
}

TEST(TextFile, ColourCodesAreLeftOut) {
  EXPECT_EQ(decoded("\x1B[1;31m\x1B[Ka1\x1B[m|Go [31m"), "a1|Go [31m");
}

TEST(TextFile, OtherEncodingsAreReadByName) {
  EXPECT_EQ(decoded("\x93It\x92s \x80 5\x85\x94", "windows-1252"), "“It’s € 5…”");
  EXPECT_EQ(decoded("\xE4\xCF\xCD \xD3\xD4\xCF\xC9\xD4", "koi8-r"), "Дом стоит");
  EXPECT_EQ(decoded("\xAF\xF3\xB3w by\xB3y", "cp1250"), "Żółw były");
  EXPECT_EQ(decoded("\x82\xA8\x82\xCD\x82\xE6\x82\xA4", "shift_jis"), "おはよう");
  EXPECT_EQ(decoded("don\xD5t caf\x8E", "macintosh"), "don’t café");
  EXPECT_EQ(decoded("caf\xC3\xA9", "windows-1252"), "cafÃ©");
  EXPECT_EQ(decoded(bytes_of(u"猫"s, false), "utf-16"), "猫");
}

TEST(TextFile, OneAccentIsEnoughHoweverLateItComes) {
  for (const int lines : {1, 3000}) {
    std::string text;
    for (int line = 0; line < lines; ++line) text += "It is one of the best in the town, and that is the ";
    EXPECT_TRUE(decoded(text + "café of it.") == text + "café of it.");
    EXPECT_TRUE(contains(refusal(text + "caf\xE9 of it."), "not valid UTF-8"));
  }
}

TEST(TextFile, ALongTextLosesNoCharacterBetweenBuffers) {
  std::u16string wide = u"\uFEFFa";
  std::string utf8 = "a";
  for (int count = 0; count < 5000; ++count) wide += u"🐢", utf8 += "🐢";
  EXPECT_TRUE(decoded(bytes_of(wide, false)) == utf8);
  EXPECT_TRUE(decoded(utf8) == utf8);
}

TEST(TextFile, DamageIsReportedAtItsLineAndNotGuessedAround) {
  EXPECT_TRUE(contains(refusal("café\r\nnaïve\r\ncaf\xE9\r\n"),
                       "list.csv:3: has a character that is not valid UTF-8"));
  EXPECT_TRUE(contains(refusal("\uFEFFone\ncaf\xE9"), "list.csv:2: has a character that is not valid UTF-8"));
  EXPECT_TRUE(contains(refusal("one\ncaf\xE9", "utf-8"), "list.csv:2: "));
  EXPECT_TRUE(contains(refusal(bytes_of(u"\uFEFFa\nb\nc"s, false) + "x"), "list.csv:3: "));
  EXPECT_TRUE(contains(refusal("one\ntwo\0three\n"s), "list.csv:2: holds a zero byte"));
}

TEST(TextFile, OtherFormatsAndUnknownEncodingsAreNamed) {
  EXPECT_TRUE(contains(refusal("PK\x03\x04 and so on"), "spreadsheet"));
  EXPECT_TRUE(contains(refusal("{\\rtf1 Hello}"), "rich text"));
  EXPECT_TRUE(contains(refusal("a", "klingon"), "unknown encoding \"klingon\""));
}

TEST(TextFile, LinesMayReachTheLimitButNotPassIt) {
  const TempDir dir;
  const std::string longest = "a\n" + std::string(kMaxTextLineBytes, 'x');
  EXPECT_TRUE(read_text_file(dir.write("long.txt", longest)) == longest);
  EXPECT_TRUE(contains(refusal(longest + "x"), "list.csv:2: the line is longer"));
}

TEST(TextFile, AnyBytesGiveAnErrorOrCleanText) {
  const std::string alphabet = "ab \n\r\0\x1A\xFF\xFE\xC3\xA9\xE2\x80\xD8\xDC"s;
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string bytes(random() % 12, ' ');
    for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
    if (refusal(bytes) != "no error") continue;
    ++accepted;
    const std::string text = decoded(bytes);
    EXPECT_EQ(text.find_first_of("\r\0\x1A"s), std::string::npos);
    EXPECT_EQ(refusal(text, "UTF-8"), "no error");
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace tacodca::io
