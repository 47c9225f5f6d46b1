#include "text/frontend.h"

#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "tests/text/random_text.h"
#include "text/resolve.h"
#include "text/speech.h"

namespace tacodca::text {
namespace {

using testing::contains;
using testing::error_of;
using Strings = std::vector<std::string>;

std::string cleaned(std::string_view raw, const TextSettings& settings = {}) {
  return Frontend(settings).clean(raw).text;
}

TextSettings resolved(const Strings& corpus, const TextSettings& settings = {}) {
  return resolve_settings(settings, corpus).settings;
}

Frontend english_voice() {
  Frontend frontend({.language = "en"});
  frontend.set_symbols(
      SymbolTable::from_tokens(frontend.clean("the quick brown fox jumps over a lazy dog.,").tokens));
  return frontend;
}

TEST(Cleaning, FoldsTypographyAndRemovesJunk) {
  EXPECT_EQ(cleaned("\ufeff “It’s\u00a0 ﬁne”—so\u00adft\u200b…\t\x01"), "\"it's fine\" - soft...");
  EXPECT_EQ(cleaned("\x1b[1;32mgreen\x1b[0m"), "green");
  EXPECT_EQ(cleaned("Keep Case", {.lowercase = false}), "Keep Case");
  EXPECT_EQ(cleaned("bad \xff byte"), "bad \ufffd byte");
}

TEST(Cleaning, GivesBothSpellingsOfALetterOneToken) {
  EXPECT_EQ(Frontend().clean("E\u0301é").tokens, (Strings{"é", "é"}));
  EXPECT_EQ(cleaned("a\u0302\u0323"), cleaned("a\u0323\u0302"));
}

TEST(Cleaning, RespectsEachScript) {
  EXPECT_EQ(cleaned("می\u200cروم a\u200cb"), "می\u200cروم ab");
  EXPECT_EQ(cleaned("क्\u200dष"), "क्\u200dष");
  EXPECT_EQ(cleaned("ILIK İZ", {.language = "tr"}), "ılık iz");
  EXPECT_EQ(cleaned("ΣΟΦΟΣ"), "σοφος");
  EXPECT_EQ(Frontend().clean("한").tokens, (Strings{"\u1112", "\u1161", "\u11ab"}));
}

TEST(Cleaning, ChangesNothingTheSecondTime) {
  const Frontend frontend;
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const Cleaned once = frontend.clean(testing::random_text(random));
    EXPECT_EQ(frontend.clean(once.text).tokens, once.tokens) << once.text;
    EXPECT_EQ(once.text.find("  "), std::string::npos) << once.text;
  }
}

TEST(Cleaning, InBulkMatchesOneByOne) {
  const Frontend frontend({.language = "en"});
  std::mt19937 random(2);
  Strings texts(200);
  for (std::string& text : texts) text = testing::random_text(random);
  const auto all = frontend.clean_all(texts, 4);
  for (std::size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(all[i].tokens, frontend.clean(texts[i]).tokens);
}

TEST(Language, EnglishCorporaAreNormalisedByDefault) {
  const ResolvedSettings found = resolve_settings({}, Strings{"The gate is open.", "Room 4.", "Hello."});
  EXPECT_EQ(cleaned("Room 4.", found.settings), "room four.");
  EXPECT_TRUE(contains(found.announcement, "text.language = \"en\""));
  EXPECT_EQ(cleaned("Room 4.", {.language = "en", .normalize = false}), "room 4.");
}

TEST(Language, DigitsAreNotReadInEnglishInAnotherLanguage) {
  for (const char* sentence :
       {"Żółw ma 3 lata.", "Дом стоит 3 года, the end.", "Het was 3 uur en we zijn in de trein.",
        "Das Kind war in der Schule, also um 3.", "Il a 3 ans, on le dit.", "No me da 3."}) {
    EXPECT_TRUE(contains(cleaned(sentence, resolved({sentence})), "3"));
  }
  EXPECT_EQ(cleaned("the 3", resolved({"the 3"}, {.language = "pl"})), "the trzy");
}

TEST(Language, IsFoundFromCommonWordsOrAskedFor) {
  EXPECT_EQ(resolved({"Elle est dans le jardin avec une amie, et nous sommes au café."}).language, "fr");
  EXPECT_EQ(resolved({"Ich bin nicht sicher, aber wir sind auf dem Weg."}).language, "de");
  EXPECT_EQ(resolved({"Los niños y sus padres están muy cansados, pero hay más."}).language, "es");
  EXPECT_EQ(resolved({"Els nens i els seus pares són molt cansats, però n'hi ha més."}).language, "und");
  EXPECT_EQ(cleaned("Işık", resolved({"Bu ışık çok güzel ve bir gün daha yanacak."})), "ışık");
  EXPECT_TRUE(contains(resolve_settings({}, Strings{"Işık"}).announcement, "set text.language"));
}

TEST(Language, DecidesTheInputThatInitChooses) {
  const auto choice = [](const TextSettings& settings, const std::string& transcript = "") {
    const ResolvedSettings chosen = choose_input(settings, Strings{transcript});
    return chosen.settings.input + ": " + chosen.announcement;
  };
  const testing::TempDir dir;
  EXPECT_TRUE(choice({.language = "en"}).starts_with("english: "));
  EXPECT_TRUE(choice({.language = "en", .lexicon = dir.write("a", "red R EH1 D")}).starts_with("english: "));
  EXPECT_TRUE(choice({.language = "en", .lexicon = dir.write("c", "red ɹ ɛ d")}).starts_with("english: "));
  for (const auto& [found, reason] :
       {std::pair{choice({.language = "en", .lexicon = dir.write("b", "red ʁ ɛ d")}),
                  "neither ARPAbet nor English IPA"},
        {choice({.language = "es"}), "Spanish is spelled as it is said"},
        {choice({.language = "ja"}, "猫"), "kanji"},
        {choice({.language = "und"}), "told the language"}}) {
    EXPECT_TRUE(found.starts_with("characters: ")) << found;
    EXPECT_TRUE(contains(found, reason));
  }
  EXPECT_TRUE(contains(error_of([] { resolved({}, {.input = "flite", .language = "fr"}); }), "English only"));
}

TEST(Language, IsNotGuessedForEspeakUnlessEnglish) {
  EXPECT_EQ(resolved({"The gate is open."}, {.input = "espeak"}).language, "en-us");
  EXPECT_TRUE(contains(error_of([] { resolved({"Дом стоит."}, {.input = "espeak"}); }), "set text.language"));
}

TEST(Phones, InBracesAreUntouchedAndApartFromLetters) {
  const Frontend frontend({.language = "en"});
  const Cleaned result = frontend.clean("I {R EH1 D} it.");
  EXPECT_EQ(result.text, "i {R EH1 D} it.");
  EXPECT_EQ(result.tokens, (Strings{"i", " ", "@R", "@EH1", "@D", " ", "i", "t", "."}));
  EXPECT_EQ(frontend.clean("{ɹɛd}").tokens, (Strings{"@ɹ", "@ɛ", "@d"}));
  EXPECT_EQ(frontend.clean("a { 1").text, "a { one");
}

TEST(Phones, BetweenSpacesAreTokensAsGiven) {
  const Strings corpus{"pau HH AH0 L OW1 , sil", "tʃ aɪ l d"};
  const Frontend frontend(resolved(corpus, {.input = "phones", .language = "en"}));
  EXPECT_EQ(frontend.clean(corpus[0]).tokens, (Strings{"pau", "HH", "AH0", "L", "OW1", ",", "sil"}));
  EXPECT_EQ(frontend.clean(" tʃ  aɪ ").tokens, (Strings{"tʃ", "aɪ"}));
  EXPECT_EQ(frontend.clean("{AY1} k { t }").tokens, (Strings{"AY1", "k", "{", "t", "}"}));
}

TEST(Phones, AnIpaColumnKeepsItsMarksWithTheirBases) {
  const std::string column = "bɔ\u0303ʒuʁ t\u0361ʃa\u0303n\u0329";
  const Frontend frontend(resolved({column}, {.input = "phones"}));
  EXPECT_EQ(frontend.clean(column).text, column);
  EXPECT_EQ(frontend.clean(column).tokens,
            (Strings{"b", "ɔ\u0303", "ʒ", "u", "ʁ", " ", "t\u0361ʃ", "ã", "n\u0329"}));
  EXPECT_EQ(frontend.clean("bu").tokens, (Strings{"b", "u"}));
}

TEST(Symbols, DoNotDependOnTheOrderOfTheData) {
  const SymbolTable table = SymbolTable::from_tokens({"b", "ñ", "a", "b"});
  EXPECT_EQ(table.names(), (Strings{"", "a", "b", "ñ"}));
  EXPECT_EQ(table, SymbolTable::from_tokens({"ñ", "a", "b"}));
  EXPECT_FALSE(table.find(""));
}

TEST(Symbols, AFixedTableKeepsItsOrderAndCountsWhatItLacks) {
  const Encoded encoded = Frontend({.symbols = {"c", "a"}}).encode(Strings{"a", "ż", "c", "ż"});
  EXPECT_EQ(encoded.ids, (std::vector<std::int32_t>{2, 1}));
  ASSERT_EQ(encoded.unknown.size(), 1);
  EXPECT_EQ(encoded.unknown[0].code_point, "U+017C");
  EXPECT_EQ(encoded.unknown[0].count, 2);
}

TEST(StoredFrontend, NeedsNothingBesideIt) {
  std::string json;
  {
    const testing::TempDir dir;
    Frontend frontend(
        {.language = "en", .lowercase = false, .lexicon = dir.write("l", "read R EH1 D\nSQL -> sequel")});
    frontend.set_symbols(SymbolTable({"q", "@R"}));
    json = frontend.to_json();
  }
  const Frontend voice = Frontend::from_json(json);
  EXPECT_EQ(voice.clean("I read 2 SQL").text, "I {R EH1 D} two sequel");
  EXPECT_EQ(voice.symbols().names(), (Strings{"", "q", "@R"}));
  EXPECT_EQ(voice.to_json(), json);
}

TEST(StoredFrontend, RefusesDamageAndNewerVersions) {
  const std::string json = english_voice().to_json();
  EXPECT_TRUE(contains(error_of([&] { Frontend::from_json(json.substr(1)); }), "damaged"));
  EXPECT_TRUE(contains(error_of([] { Frontend::from_json(R"({"version": 1})"); }), "damaged"));
  EXPECT_TRUE(contains(error_of([] { Frontend::from_json(R"({"version": 99})"); }), "update tacodca"));
}

TEST(Speech, UnknownSymbolsAreATableOfCodePointCountAndFirstLine) {
  for (const bool split : {true, false}) {
    const std::string message = error_of(
        [&] { prepare_speech(english_voice(), "Hello,\nŻółw ma 3 lata.\nДом стоит.", {.split = split}); });
    EXPECT_FALSE(contains(message, "U+017C"));  // Which is read as z.
    EXPECT_TRUE(contains(message, "in \"дом\""));
    EXPECT_TRUE(contains(message, "U+043E           2  3"));
  }
}

std::string as_read(const Frontend& voice, std::string_view raw) {
  const Speech speech = prepare_speech(voice, raw, {.split = false});
  std::string tokens;
  for (const std::string& token : speech.pieces.at(0).tokens) tokens += token;
  return tokens;
}

TEST(Speech, WhatTheVoiceLacksBecomesTheNearestThatItHas) {
  const Frontend voice = english_voice();
  EXPECT_EQ(as_read(voice, "café naïve Straße Øre"), "cafe naive strasse ore");
  EXPECT_EQ(as_read(voice, "and/or well-known don't my_name"), "and or well known dont my name");
  EXPECT_EQ(as_read(voice, "\"Yes\" (he said)!"), "yes, he said.");
  EXPECT_EQ(as_read(voice, "Wait—no; (so). 😀 *Go*¹?"), "wait, no, so. go.");
  EXPECT_EQ(prepare_speech(voice, "Café!").pieces.at(0).cleaned, "cafe.");
  EXPECT_EQ(as_read(Frontend({.language = "ru", .symbols = {"в", "с", "е"}}), "Всё\u0301"), "все");
  EXPECT_EQ(as_read(Frontend({.input = "phones", .symbols = {"N", "OW1", ","}}), "N OW2 ;"), "NOW1,");
}

TEST(Speech, EachReplacedSymbolIsReportedOnce) {
  const Speech speech = prepare_speech(english_voice(), "An ox.\nA café.\nOne more café.");
  ASSERT_EQ(speech.dropped.size(), 1);
  EXPECT_TRUE(contains(unknown_symbol_table(speech.dropped), "\"é\"      \"e\"      U+00E9           2  2"));
}

TEST(Speech, OnlyALetterOfAnotherScriptIsEverRefused) {
  const Frontend voice = english_voice();
  std::mt19937 random(3);
  for (int trial = 0; trial < 500; ++trial) {
    const std::string text = "Go " + testing::random_text(random);
    const bool is_foreign = contains(text, "Ж") || contains(text, "猫") || contains(text, "한");
    EXPECT_EQ(error_of([&] { prepare_speech(voice, text); }) != "no error", is_foreign) << text;
  }
}

TEST(Speech, DroppingIsOptInAndReported) {
  const Speech speech = prepare_speech(english_voice(), "a дом ox. Дом.", {.drop_unknown = true});
  ASSERT_EQ(speech.pieces.size(), 1);
  EXPECT_EQ(speech.pieces[0].tokens, (Strings{"a", " ", "o", "x", "."}));
  EXPECT_EQ(speech.pieces[0].ids.size(), 5);
  EXPECT_EQ(speech.dropped.size(), 3);
}

TEST(Speech, PunctuationAloneIsNothingToSay) {
  for (const char* text : {"", "...", " \n", "?!", "Дом."}) {
    EXPECT_TRUE(contains(error_of([&] { prepare_speech(english_voice(), text, {.drop_unknown = true}); }),
                         "nothing to say"));
  }
  EXPECT_TRUE(contains(error_of([] { prepare_speech(english_voice(), "?!"); }), "nothing to say"));
}

TEST(Speech, ARowOfStarsIsAPauseNotAnError) {
  const Speech speech = prepare_speech(english_voice(), "Kettle. A\n\n* * *\n\nEnd. ");
  ASSERT_EQ(speech.pieces.size(), 3);
  EXPECT_EQ(speech.pieces[0].pause, Pause::kSentence);
  EXPECT_EQ(speech.pieces[1].pause, Pause::kParagraph);
  EXPECT_EQ(speech.pieces[2].cleaned, "end.");
}

}  // namespace
}  // namespace tacodca::text
