#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "io/text_file.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "tests/text/random_text.h"
#include "text/alphabets.h"
#include "text/english/dictionary.h"
#include "text/english/sounds.h"
#include "text/nearest.h"
#include "text/speech.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using testing::contains;

/// With a bar for each space.
std::string shown(std::vector<std::string> tokens) {
  std::ranges::replace(tokens, std::string(" "), std::string("|"));
  return fmt::to_string(fmt::join(tokens, " "));
}

std::string arpabet(std::string_view raw, const std::filesystem::path& lexicon = {}) {
  return shown(Frontend({.input = "flite", .language = "en", .lexicon = lexicon}).clean(raw).tokens);
}

std::string ipa(std::string_view raw, const std::string& language = "en",
                const std::filesystem::path& lexicon = {}) {
  const Frontend frontend({.input = "english", .language = language, .lexicon = lexicon});
  return fmt::to_string(fmt::join(frontend.clean(raw).tokens, ""));
}

Frontend voice_trained_on(std::string_view corpus, const std::string& input = "flite") {
  Frontend voice({.input = input, .language = "en"});
  voice.set_symbols(SymbolTable::from_tokens(voice.clean(corpus).tokens));
  return voice;
}

TEST(EnglishIpa, FollowsTheConventionsOfEspeak) {
  EXPECT_EQ(ipa("A better bird, around the city."), "ə bˈɛɾɚ bˈɜːd, ɚɹˈaʊnd ðə sˈɪɾi.");
  EXPECT_EQ(ipa("understand dictionary"), "ˌʌndɚstˈænd dˈɪkʃənˌɛɹi");
}

TEST(EnglishIpa, IsBritishWhereTheLanguageSaysSo) {
  EXPECT_EQ(ipa("A better tomato", "en-GB"), "ə bˈɛtə təmˈɑːtəʊ");
  EXPECT_EQ(ipa("wanted fathers", "en-gb"), "wˈɒntɪd fˈɑːðəz");
  EXPECT_EQ(ipa("Hodgson's", "en-gb"), "hˈɒdʒsənz");
  EXPECT_EQ(Frontend({.input = "flite", .language = "en-gb"}).clean("car").tokens.back(), "R");
}

TEST(EnglishIpa, KnowsTodaysWords) {
  EXPECT_EQ(ipa("WiFi iOS login filename"), "wˈaɪfˌaɪ ˌaɪoʊˈɛs lˈɔːɡˌɪn fˈaɪlnˌeɪm");
  EXPECT_EQ(ipa("blockchain résumé Siobhan Wi-Fi's"), "blˈɑːktʃˌeɪn ɹˈɛzəmˌeɪ ʃɪvˈɔːn wˈaɪfˌaɪz");
}

TEST(EnglishIpa, BuildsWordsFromTheirParts) {
  EXPECT_EQ(ipa("blockchains bedframe's"), ipa("blockchain") + "z bˈɛdfɹˌeɪmz");
  EXPECT_EQ(ipa("unfollowable"), "ˌʌnfˈɑːloʊəbəl");
  EXPECT_EQ(ipa("parseXMLFile getUserID"), ipa("parse X M L file get user I D"));
  for (const Pronunciation& word : Frontend({.input = "english"}).clean("bedframes rewatching getUser").words)
    EXPECT_FALSE(word.guessed) << word.spelling;
  EXPECT_TRUE(Frontend({.input = "english"}).clean("Zorblax's").words.at(0).guessed);
}

TEST(EnglishIpa, SaysNoisesDrawnOutWordsAndStammers) {
  EXPECT_EQ(ipa("Hmmm, Shhh, HMMM, mmmm"), "hm, ʃ, hm, m");
  EXPECT_EQ(ipa("Nooo, pleeease, goood, yesss"), ipa("no, please, good, yes"));
  EXPECT_EQ(ipa("W-what th-th-this"), "wə " + ipa("what") + " ðə ðə ðɪs");
  EXPECT_EQ(ipa("boss's"), ipa("boss") + "ᵻz");
  EXPECT_EQ(ipa("t-test"), "tˈiː tˈɛst");
}

TEST(EnglishIpa, TellsTheLetterAFromTheArticle) {
  EXPECT_EQ(ipa("a"), "ˈeɪ");
  EXPECT_EQ(ipa("a) a cat, a or b"), "ˈeɪ) ə kˈæt, ˈeɪ ɔːɹ bˈiː");
  EXPECT_EQ(ipa("a... a {K AE1 T}"), "ə... ə kˈæt");
}

TEST(EnglishIpa, TakesGivenPhonesInEitherAlphabet) {
  const testing::TempDir dir;
  const auto lexicon = dir.write("l", "tomato\ttəˈmɑːtoʊ # 3\nclose  K L OW1 S");
  EXPECT_EQ(ipa("Close tomato's {R EH1 D} {rɛd}", "en", lexicon), "klˈoʊs təmˈɑːtoʊz ɹˈɛd ɹɛd");
  EXPECT_EQ(arpabet("tomato {ɹɛd}", lexicon), "T AH0 M AA1 T OW0 | R EH1 D");
}

TEST(EnglishIpa, EveryPhoneThatTheCorpusLackedHasAStandIn) {
  const Frontend voice = voice_trained_on("The red cat sat on the mat.", "english");
  EXPECT_NO_THROW(
      prepare_speech(voice, "Who would joyfully measure the vision of young thieves, or sing about Bob?"));
  EXPECT_TRUE(contains(testing::error_of([&] { prepare_speech(voice, "the дом"); }), "in \"дом\""));
  EXPECT_EQ(Frontend::from_json(voice.to_json()).clean("cat").tokens, voice.clean("cat").tokens);
}

TEST(EnglishIpa, AnyTextGivesPhonesThatTheTableKnows) {
  std::mt19937 random(1);
  const Frontend american({.input = "english"});
  const Frontend british({.input = "english", .language = "en-gb"});
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = testing::random_text(random);
    std::erase(text, '{');
    for (const Pronunciation& word : american.clean(text).words)
      EXPECT_NO_THROW(arpabet_of_ipa(to_utf32(word.ipa))) << text;
    EXPECT_EQ(british.clean(text).words.size(), american.clean(text).words.size()) << text;
  }
}

TEST(Homographs, AreReadAsMeant) {
  EXPECT_TRUE(ipa("Close the garage door.").starts_with("klˈoʊz "));
  EXPECT_TRUE(ipa("The nurse cleaned the wound.").ends_with(" wˈuːnd."));
  EXPECT_TRUE(ipa("made of lead").ends_with(" lˈɛd"));
  EXPECT_TRUE(contains(ipa("Have you read it?"), " ɹˈɛd "));
  EXPECT_TRUE(ipa("bass guitar").starts_with("bˈeɪs "));
  EXPECT_TRUE(ipa("made of lead", "en-gb").ends_with(" lˈɛd"));
}

TEST(Homographs, AreMostlyRightInEverydaySentences) {
  const std::string file = io::read_text_file(TACODCA_SOURCE_DIR "/tests/text/data/everyday-homographs.txt");
  const std::regex mark("([A-Za-z]+)/([A-Z])");
  int right = 0;
  int total = 0;
  for (const std::string_view row : split(file, '\n')) {
    const std::string line(row.starts_with('#') ? "" : row);
    const Cleaned cleaned = Frontend({.input = "english"}).clean(std::regex_replace(line, mark, "$1"));
    for (std::sregex_iterator match(line.begin(), line.end(), mark); match != std::sregex_iterator();
         ++match, ++total) {
      const std::u32string meant =
          english::find_entry(to_utf32(lowercase(match->str(1))))->reading(match->str(2)[0]);
      const std::string said = std::ranges::find(cleaned.words, match->str(1), &Pronunciation::spelling)->ipa;
      const bool is_right =
          to_utf32(said) == english::in_espeak_conventions(meant, english::Accent::kAmerican);
      if (!is_right) fmt::print("{} in: {}\n", said, line);
      right += is_right ? 1 : 0;
    }
  }
  fmt::print("{} of {} are right\n", right, total);
  EXPECT_GT(right, 0.9 * total);
}

TEST(Flite, AStoredRunKeepsAClipWhosePhoneItLacks) {
  const Frontend voice = voice_trained_on("shed red");
  Cleaned cleaned = voice.clean("{ZH EH1 D} д");
  fit_phones_to_voice(voice, cleaned);
  EXPECT_EQ(shown(cleaned.tokens), "SH EH1 D | д");
}

TEST(Flite, GivesPhonesForWordsInNoDictionaryToo) {
  EXPECT_EQ(arpabet("Bridge, blick!"), "B R IH1 JH , | B L IH1 K !");
  EXPECT_EQ(arpabet("naïve well-known"), "N AY1 IY1 V | W EH1 L | N OW1 N");
  EXPECT_EQ(Frontend({.input = "flite"}).clean("Dr. Lee has $2").text, "doctor lee has two dollars");
}

TEST(Flite, SaysContractionsAndPossessives) {
  EXPECT_EQ(arpabet("cat's dog's fish's"), "K AE1 T S | D AO1 G Z | F IH1 SH IH0 Z");
  EXPECT_EQ(arpabet("I'm we'll it'll doesn't don't"),
            "AY1 M | W IY1 L | IH1 T AH0 L | D AH1 Z AH0 N T | D OW1 N T");
}

TEST(Flite, TellsLettersFromWords) {
  EXPECT_EQ(arpabet("a 7 am"), "AH0 | S EH1 V AH0 N | EY1 | EH1 M");
  EXPECT_EQ(arpabet("U.S.A. tv."), "Y UW1 | EH1 S | EY1 | T IY1 V IY1 .");
}

TEST(Flite, ReadsAWordByItsNeighbours) {
  EXPECT_EQ(arpabet("to close, so close"), "T UW1 | K L OW1 Z , | S OW1 | K L OW1 S");
  EXPECT_EQ(arpabet("we live, had read, the end"),
            "W IY1 | L IH1 V , | HH AE1 D | R EH1 D , | DH IY0 | EH1 N D");
}

TEST(Flite, AUsersLexiconAndInlinePhonesWin) {
  const testing::TempDir dir;
  const auto lexicon = dir.write("l", "tomato  T AH0 M AA1 T OW2\nSQL  s iy1 k\nfoo -> cat");
  EXPECT_EQ(arpabet("Tomato's SQL foo {R EH1 D}", lexicon),
            "T AH0 M AA1 T OW1 Z | S IY1 K | K AE1 T | R EH1 D");
}

TEST(Flite, EveryPhoneThatTheCorpusLackedHasAStandIn) {
  const auto said = [](const Frontend& voice, std::string_view raw) {
    return shown(prepare_speech(voice, raw).pieces.at(0).tokens);
  };
  EXPECT_EQ(said(voice_trained_on("me, her shed, saw you."), "measure boy"), "M EH1 SH ER0 | D AO1 Y");
  const std::string every_phone =
      "{AA0 AE1 AH0 AO1 AW0 AY1 EH0 ER1 EY0 IH1 IY0 OW1 OY0 UH1 UW0 B CH D DH F G HH JH K L M N NG P R S SH "
      "T TH V W Y Z ZH}";
  EXPECT_GE(
      prepare_speech(voice_trained_on("The red cat sat on the mat."), every_phone).pieces.at(0).ids.size(),
      39);
  EXPECT_TRUE(
      contains(testing::error_of([&] { said(voice_trained_on("the cat"), "the дом"); }), "in \"дом\""));
}

TEST(Flite, GivesTheSameFromManyThreadsAndForAWordOfAnyLength) {
  const std::vector<std::string> texts(100, "The 21 gates are open. " + std::string(300, 'e'));
  for (const Cleaned& result : Frontend({.input = "flite"}).clean_all(texts, 4))
    EXPECT_EQ(shown(result.tokens), arpabet(texts[0]));
}

}  // namespace
}  // namespace tacodca::text
