#include "text/transfer.h"

#include <gtest/gtest.h>

namespace tacodca::text {
namespace {

std::string start_of(const std::string& symbol, const std::string& input,
                     const std::string& source_input = "flite") {
  const Frontend source(
      {.input = source_input, .symbols = {" ", ",", "AA1", "IY1", "P", "SH", "ZH", "e", "i", "p", "s"}});
  const auto id = source_symbol(symbol, input, source);
  return id ? source.symbols().names()[*id] : "none";
}

TEST(Transfer, APhoneStartsFromTheEnglishOneLikeIt) {
  EXPECT_EQ(start_of("i", "espeak"), "IY1");
  EXPECT_EQ(start_of("ʒ", "espeak"), "ZH");
  EXPECT_EQ(start_of("ɑ̃", "espeak"), "AA1");
  EXPECT_EQ(start_of("ˈ", "espeak"), "none");
  EXPECT_EQ(start_of("sh", "phones"), "SH");
  EXPECT_EQ(start_of("aa", "phones"), "AA1");
  EXPECT_EQ(start_of("pp", "phones"), "P");
  EXPECT_EQ(start_of("pau", "phones"), ",");
  EXPECT_EQ(start_of("@SH", "characters"), "SH");
}

TEST(Transfer, ALetterStartsFromItsLatinForm) {
  EXPECT_EQ(start_of("é", "characters"), "e");
  EXPECT_EQ(start_of("п", "characters"), "p");
  EXPECT_EQ(start_of("P", "characters"), "p");
  EXPECT_EQ(start_of(" ", "characters"), " ");
  EXPECT_EQ(start_of("ю", "characters"), "none");
}

TEST(Transfer, OtherSourcesGiveOnlyTheSameSymbol) {
  EXPECT_EQ(start_of("i", "espeak", "characters"), "i");
  EXPECT_EQ(start_of("é", "characters", "characters"), "none");
}

}  // namespace
}  // namespace tacodca::text
