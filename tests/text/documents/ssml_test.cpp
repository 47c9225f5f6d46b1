#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "tests/text/documents/reading.h"
#include "text/documents/pronunciation.h"
#include "text/documents/say_as.h"

namespace tacodca::text {
namespace {

using namespace tacodca::testing;

Document from_ssml(std::string_view source, const Frontend& voice = english_voice(),
                   const Lines& speakers = {}) {
  return prepare_document(voice, source, {Markup::kSsml, "a.ssml", {}, speakers});
}

std::string refusal_of(const std::string& source) {
  return error_of([&] { from_ssml(source, english_voice(), {"ann", "bob"}); });
}

std::string repeated(std::string_view part, int count) {
  std::string whole;
  for (int i = 0; i < count; ++i) whole += part;
  return whole;
}

TEST(Ssml, ParagraphsAndSentencesGetTheirPauses) {
  const Document document = from_ssml(R"(<?xml version="1.0"?>
<!DOCTYPE speak PUBLIC "-//W3C//DTD SYNTHESIS 1.0//EN" "synthesis.dtd">
<speak version="1.1" xmlns="urn:example" xml:lang="en-US"><!-- unread -->
  <p><s>One</s> <s>Two

  halves</s></p>
  <p>Three. Four &amp; <![CDATA[five]]>, Tom&Jo&#x21;</p>
</speak>)");
  EXPECT_EQ(said(document), (Lines{"one", "two halves", "three.", "four and five, tom and jo!"}));
  std::vector<std::pair<long, Pause>> places;
  places.reserve(document.sentences.size());
  for (const Sentence& sentence : document.sentences)
    places.emplace_back(sentence.piece.line, sentence.piece.pause);
  EXPECT_EQ(
      places,
      (decltype(places){
          {4, Pause::kSentence}, {4, Pause::kParagraph}, {7, Pause::kSentence}, {7, Pause::kParagraph}}));
  EXPECT_EQ(document.warnings, Lines());
  EXPECT_EQ(said(from_ssml("<x:speak xmlns:x='urn:example'>a<x:break time='1s'/>b</x:speak>")),
            (Lines{"a", "[1]b"}));
}

TEST(Ssml, ABreakIsKeptWhereverItStands) {
  EXPECT_EQ(said(from_ssml(R"(<s>Wait<break time="1s"/></s>)")), (Lines{"wait", "[1]"}));
  EXPECT_EQ(said(from_ssml(R"(<s>Wait<break time="1s"/></s><s><break time=" 250 MS"/>Go</s>)")),
            (Lines{"wait", "[1.25]go"}));
  EXPECT_EQ(said(from_ssml(R"(<break/>Go<break strength="none"/> on)")), (Lines{"[0.4]go on"}));
  EXPECT_EQ(said(from_ssml(R"(Wait<break time="2s"/>, he said)")), (Lines{"wait,", "[2]he said"}));
  EXPECT_EQ(said(from_ssml(R"(Wait <break time="2s"/> . <p/> Go)")), (Lines{"wait", "[2]go"}));

  const Document document = from_ssml("One<break/>two. <break/>Three");
  EXPECT_TRUE(document.sentences[0].runs_on);
  EXPECT_FALSE(document.sentences[1].runs_on);
}

TEST(Ssml, ProsodyDoesNotCutASentence) {
  const Frontend voice = english_voice();
  const Document document = from_ssml(
      R"(I said "<prosody rate="50%" pitch="+2st">very <prosody rate="+50%" volume="-20dB">slow</prosody></prosody>", then. Next.)");
  ASSERT_EQ(said(document), (Lines{"i said \"very slow\", then.", "next."}));
  const Sentence& sentence = document.sentences[0];
  const auto words = written_words_in(voice, sentence);
  Lines spans;
  for (const auto& [begin, prosody, written] : sentence.spans) {
    const int token = token_at(words, begin, static_cast<int>(sentence.piece.ids.size()));
    spans.push_back(fmt::format("{} {:g} {:g} {:g}", sentence.piece.cleaned.substr(token, 4), prosody.rate,
                                prosody.semitones, prosody.gain));
  }
  EXPECT_EQ(spans, (Lines{"i sa 1 0 1", "very 0.5 2 1", "slow 0.75 2 0.1", "then 1 0 1"}));
  EXPECT_TRUE(document.sentences[1].spans.empty());
  EXPECT_EQ(from_ssml("<prosody rate='fast'>One. Two.</prosody>").sentences.at(1).spans.at(0).prosody.rate,
            1.25);
}

TEST(Ssml, WordsAndCaptionsAreAsWritten) {
  const Frontend voice = english_voice();
  const Document document = from_ssml(
      R"(See (<sub alias="World Wide Web">WWW</sub>) - for {<say-as interpret-as="digits">42</say-as>} or $162, please.)");
  ASSERT_EQ(document.sentences.size(), 1);
  EXPECT_EQ(said(document)[0],
            "see (world wide web) - for four two or one hundred sixty-two dollars, please.");
  Lines texts;
  std::string caption;
  for (const WrittenWord& word : written_words_in(voice, document.sentences[0])) {
    texts.push_back(word.text);
    caption += word.caption;
  }
  EXPECT_EQ(texts, (Lines{"See", "(WWW)", "for", "42", "or", "$162,", "please."}));
  EXPECT_EQ(caption, "See (WWW) - for 42 or $162, please.");
}

TEST(Ssml, MarksKeepTheirPlacesAmongBreaks) {
  Lines marks;
  for (const Sentence& sentence :
       from_ssml(R"(One <mark name="a"/>two<mark name="b"/><break time="1s"/><mark name="c"/>
      <p>...</p><break time="2s"/><mark name="d"/>three<break time="3s"/><mark name="e"/>)")
           .sentences) {
    for (const Mark& mark : sentence.marks)
      marks.push_back(
          fmt::format("{} {:g} {}", mark.name, mark.break_seconds, sentence.piece.raw.substr(mark.offset)));
  }
  EXPECT_EQ(marks, (Lines{"a 0 two", "b 0 three", "c 1 three", "d 3 three", "e 3 "}));
}

TEST(Ssml, AVoiceTagChoosesTheSpeaker) {
  const std::string source = R"(He said <voice name="bob">stop. Now</voice>. Fine)";
  Lines parts;
  for (const Sentence& sentence : from_ssml(source, english_voice(), {"ann", "bob"}).sentences)
    parts.push_back(sentence.speaker + ":" + sentence.piece.raw);
  EXPECT_EQ(parts, (Lines{":He said", "bob:stop.", "bob:Now.", ":Fine"}));
  EXPECT_TRUE(contains(from_ssml(source).warnings.at(0), "a.ssml:1: this voice has no speaker \"bob\""));
}

TEST(Ssml, TheFirstVoiceThatExistsSpeaksOrElseTheDefault) {
  const auto speaker = [](const std::string& names) {
    const std::string source = "<voice name='ann'><voice name='" + names + "'>Hi</voice></voice>";
    return from_ssml(source, english_voice(), {"ann", "bob", "Mary Lee"}).sentences.at(0).speaker;
  };
  EXPECT_EQ(speaker("bob ann"), "bob");
  EXPECT_EQ(speaker("cy  bob"), "bob");
  EXPECT_EQ(speaker("Mary Lee"), "Mary Lee");
  EXPECT_EQ(speaker("en-US-JennyNeural"), "");
}

TEST(Ssml, WordTagsPartWords) {
  const Document document = from_ssml("In<w>New</w><token>York</token>City, <w>Ann</w>'s <w>home</w>.");
  EXPECT_EQ(said(document), Lines{"in new york city, ann's home."});
  EXPECT_EQ(document.warnings, Lines());
}

TEST(Ssml, PunctuationBetweenBreaksDoesNotLetThemPassTheLimit) {
  EXPECT_EQ(said(from_ssml(repeated("<s><break time='50s'/>.</s>", 3) + "Go")), Lines{"[60]go"});
}

TEST(Ssml, SayAsReadsEachKind) {
  const Frontend voice = english_voice();
  const auto read = [&](const char* attributes, const char* text) {
    const Document document = from_ssml(fmt::format("<say-as interpret-as={}>{}</say-as>", attributes, text));
    return said(document).at(0) + (document.warnings.empty() ? "" : " (warned)");
  };
  EXPECT_EQ(read("'characters'", "can-2 b"), "c a n dash two, b");
  EXPECT_EQ(read("'cardinal'", "1984"), "one thousand nine hundred eighty-four");
  EXPECT_EQ(read("'cardinal'", "-1,200.05"), "minus one thousand two hundred point zero five");
  EXPECT_EQ(read("'ordinal'", "22"), "twenty-second");
  EXPECT_EQ(read("'digits'", "1984"), "one nine eight four");
  EXPECT_EQ(read("'telephone'", "+1 (212) 55"), "plus one, two one two, five five");
  EXPECT_EQ(read("'date' format='dmy'", "01/02/2024"), "february first, twenty twenty-four");
  EXPECT_EQ(read("'date' format='mm/dd/yy'", "01/02/05"), "january second, oh five");
  EXPECT_EQ(read("'date' format='ym'", "1999-12"), "december nineteen ninety-nine");
  EXPECT_EQ(read("'time'", "2:30pm"), "two thirty p m");
  EXPECT_EQ(read("'ordinal'", "last"), "last (warned)");
  EXPECT_EQ(read("'interjection'", "wow"), "wow (warned)");
  EXPECT_EQ(say_as(voice, "31/02", "date", "dm"), std::nullopt);
  EXPECT_EQ(say_as(Frontend({.language = "de"}), "01.02.2024", "date", "dmy"), "1. Februar 2024");
  EXPECT_EQ(say_as(Frontend({.language = "de"}), "3", "ordinal", ""), "dritte");
  EXPECT_EQ(say_as(english_voice("flite"), "ab", "characters", ""), " {EY1} B");
}

TEST(Ssml, PhonemesBecomeThePhonesOfTheVoice) {
  const Frontend flite = english_voice("flite");
  const Frontend espeak({.input = "espeak", .language = "en"});
  EXPECT_EQ(inline_phones(flite, "/təˈmeɪ.toʊ/", Alphabet::kIpa), "{T AH0 M EY1 T OW0}");
  EXPECT_EQ(inline_phones(flite, "t͡ʃɜːrtʃ", Alphabet::kIpa), "{CH ER1 CH}");
  EXPECT_EQ(inline_phones(flite, "'bʌtn̩", Alphabet::kIpa), "{B AH1 T AH0 N}");
  EXPECT_EQ(inline_phones(flite, "pI\"k{n", Alphabet::kXSampa), "{P IH0 K AE1 N}");
  EXPECT_EQ(inline_phones(espeak, "təˈmeɪ.toʊ gəʊ", Alphabet::kIpa), "{təmˈeɪtoʊ} {ɡəʊ}");
  EXPECT_EQ(inline_phones(espeak, "T AH0 M AA1 T OW0", Alphabet::kArpabet), "{təmˈɑːtoʊ}");
  EXPECT_TRUE(contains(error_of([&] { inline_phones(flite, "ʁy", Alphabet::kIpa); }), "none for \"ʁ\""));

  const std::string source = "I <phoneme alphabet='ipa' ph='ɹɛd'>read</phoneme> it.";
  const Sentence sentence = from_ssml(source, flite).sentences.at(0);
  EXPECT_EQ(sentence.piece.raw, "I {R EH1 D} it.");
  EXPECT_EQ(written_words_in(flite, sentence).at(1).text, "read");
  const Document by_letters = from_ssml(source);
  EXPECT_EQ(said(by_letters), Lines{"i read it."});
  EXPECT_EQ(by_letters.warnings.size(), 1);
}

TEST(Ssml, WhatIsNotFollowedIsNamedOnceAndItsTextIsRead) {
  const Document document = from_ssml(
      "<audio src='a.wav'><desc>a bell</desc>Ding</audio>\n<audio/> <prosody contour='x'>dong</prosody>");
  EXPECT_EQ(said(document), Lines{"ding dong"});
  EXPECT_EQ(document.warnings,
            (Lines{"a.ssml:1: <audio> is not supported, so only its text is read",
                   "a.ssml:2: \"contour\" of <prosody> is not supported, and is ignored"}));
}

TEST(Ssml, BadMarkupIsRefusedWithItsLineAndTheRemedy) {
  const std::pair<std::string, std::string> cases[] = {
      {"<s>a</p>", "close each tag"},
      {"<break time=“1s”/>", "straight quotation marks"},
      {"1 < 2", "&lt;"},
      {"<break time='1,5s'/>", "<break time=\"1,5s\">: give a time such as 1.5s"},
      {"<break time='-1s'/>", "give a time"},
      {"<break time='nans'/>", "give a time"},
      {"<break time='5'/>", "give a time"},
      {"<break time='99999999999999999999s'/>", "60 s at most"},
      {"<break time='40s'/><s/><break time='40s'/>", "60 s at most"},
      {repeated("a<break time='60s'/>", 241), "over 4 hours"},
      {"<prosody rate='0%'>a</prosody>", "25% to 400%"},
      {"<prosody pitch='200Hz'>a</prosody>", "+2st"},
      {"<prosody pitch='-100%'>a</prosody>", "within an octave"},
      {"<prosody volume='+15dB'><prosody volume='+15dB'>a</prosody></prosody>", "+20dB"},
      {"<sub>a</sub>", "needs alias="},
      {"<sub alias='b'>a<break/></sub>", "only text"},
      {"<phoneme alphabet='sapi' ph='a'>a</phoneme>", "x-sampa"},
      {"a&nbsp;b", "no character &nbsp"},
      {"<sub alias='a&#0;b'>c</sub>", "no character &#0"},
      {"<!DOCTYPE speak [<!ENTITY a 'b'>]><speak>&a;</speak>", "entities may not be declared"},
      {repeated("<s>", 50'000) + "a" + repeated("</s>", 50'000), "nested more than 64"}};
  for (const auto& [source, advice] : cases) {
    const std::string refusal = refusal_of("<!-- -->\n" + source);
    EXPECT_TRUE(refusal.starts_with("a.ssml:2: ")) << refusal;
    EXPECT_TRUE(contains(refusal, advice));
  }
  EXPECT_EQ(refusal_of(repeated("<s>", 64) + "a" + repeated("</s>", 64)), "no error");
  EXPECT_TRUE(contains(refusal_of("<break time='1s'/>"), "nothing to say"));
  EXPECT_TRUE(contains(refusal_of(std::string(kMaxMarkupBytes + 1, 'a')), "over 4 MiB"));
}

}  // namespace
}  // namespace tacodca::text
