#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "tests/text/documents/reading.h"

namespace tacodca::text {
namespace {

using namespace tacodca::testing;

Document from_markdown(std::string_view source) {
  return prepare_document(english_voice(), source, {Markup::kMarkdown, "a.md"});
}

TEST(Markdown, NoMarkIsReadOut) {
  const Document document = from_markdown(
      "An *italic*, **bold** and ~~old~~ [link](https://example.com \"title\") to ![a cat](cat.png),\n"
      "`my_var_name` and un*believ*able<br>{words}&nbsp;here[^1].\n\n[^1]: A note.\n");
  EXPECT_EQ(
      said(document),
      (Lines{"an italic, bold and old link to a cat, my var name and unbelievable words here.", "a note."}));
  EXPECT_TRUE(document.dropped.empty());
  EXPECT_EQ(written_words_in(english_voice(), document.sentences[0]).at(9).text, "my_var_name");
}

TEST(Markdown, HeadingsAndItemsStayApart) {
  const Document document = from_markdown(
      "---\ntitle: Unread\n---\n# Title\n- milk\n- [x] eggs\n  1. brown\n\n> Said "
      "so\n\nNext\n----\nend\n\n***\n## Last\n");
  EXPECT_EQ(said(document),
            (Lines{"title", "milk", "eggs", "one. brown", "said so", "[0.5]next", "end", "[0.5]last"}));
  std::vector<long> lines;
  for (const Sentence& sentence : document.sentences) {
    lines.push_back(sentence.piece.line);
    EXPECT_EQ(sentence.piece.pause, Pause::kParagraph);
  }
  EXPECT_EQ(lines, (std::vector<long>{4, 5, 6, 7, 9, 11, 13, 16}));
  EXPECT_EQ(said(from_markdown("---\nNo front matter\n\n---\nat all")),
            (Lines{"no front matter", "[0.5]at all"}));
}

TEST(Markdown, AListsNumbersAreReadAsTheyAreShown) {
  EXPECT_EQ(said(from_markdown("To do:\n1. Feed\n1. Lock\n   - up\n\nThen\n\n7) Go\n8)\n9) Rest")),
            (Lines{"to do:", "one. feed", "two. lock", "up", "then", "seven. go", "eight.", "nine. rest"}));
}

TEST(Markdown, AlertsFrontMatterAndAttributesAreLeftOut) {
  for (const char* source : {"> [!NOTE]\n> Mind it", "> [!warning] Mind it",
                             "+++\ntitle = \"Unread\"\n+++\nMind it", "---\r\ntags:\r\n- a\r\n---\r\nMind it",
                             "Mind <a title=\"x>y\">it</a>", "<a title=\"x>y\">\nMind it"})
    EXPECT_EQ(said(from_markdown(source)), Lines{"mind it"}) << source;
}

TEST(Markdown, ATableIsReadByRowsAndCodeByLines) {
  EXPECT_EQ(said(from_markdown("| Name | Age |\n|---|--:|\n| Ann | 7 |\n| | Who? |\n")),
            (Lines{"name, age", "ann, seven", "who?"}));
  const Document code = from_markdown("```python\nfor item in all_items: {\n\n  print(item)\n}\n```\n");
  EXPECT_EQ(said(code), (Lines{"for item in all items", "print item"}));
  EXPECT_EQ(code.sentences[1].piece.line, 4);
}

TEST(Markdown, OnlyTheVisibleTextOfHtmlIsRead) {
  EXPECT_EQ(
      said(from_markdown("<!-- a > b -->\n\n<STYLE>p {}</STYLE>\n\n<div align=\"center\"><h1>Fish &amp; "
                         "<b>chi</b>ps</h1>\n<p>Hot</p></div>\n")),
      (Lines{"fish and chips", "hot"}));
}

TEST(Markdown, HtmlHidesItsAttributesAndItsRuby) {
  EXPECT_EQ(
      said(from_markdown("<div title=\"x>y\"><ruby>a<rt>b</rt></ruby> it&rsquo;s<script>c</script ></div>")),
      Lines{"a it's"});
}

TEST(Markdown, ATableMayReachItsLimitOfColumnsButNotPassIt) {
  std::string head = "|";
  std::string rule = "|";
  for (int column = 0; column < 128; ++column) head += "a|", rule += "-|";
  EXPECT_EQ(error_of([&] { from_markdown(head + '\n' + rule + "\n|b"); }), "no error");
  EXPECT_TRUE(contains(error_of([&] { from_markdown(head + "a|\n" + rule + "-|\n|b"); }),
                       "a.md:2: the table has more than 128 columns"));
}

TEST(Markdown, ATerminalsColoursAreNotRead) {
  EXPECT_EQ(said(from_markdown("\x1b[1;32m# Done\x1b[0m\nNext")), (Lines{"done", "next"}));
}

TEST(Markdown, DeepNestingIsRefusedWithItsLine) {
  for (const std::string& deep :
       {std::string(100'000, '>') + "a", std::string(200, '*') + "a" + std::string(200, '*')})
    EXPECT_TRUE(contains(error_of([&] { from_markdown("a\n\n" + deep); }), "a.md:3: the Markdown is nested"));
}

TEST(Document, PlainTextIsWhatPrepareSpeechMakesOfIt) {
  const Frontend voice = english_voice();
  const std::string raw = "One <break time=\"9s\"/> *two*.\n\n===\n\nThree, and\nthen ж four. ... Five";
  const Speech expected = prepare_speech(voice, raw, {.drop_unknown = true});
  const Document document = prepare_document(voice, raw, {.speech{.drop_unknown = true}});
  ASSERT_EQ(document.sentences.size(), expected.pieces.size());
  for (std::size_t i = 0; i < expected.pieces.size(); ++i) {
    const SpeechPiece& piece = document.sentences[i].piece;
    EXPECT_EQ(std::tie(piece.ids, piece.line, piece.pause),
              std::tie(expected.pieces[i].ids, expected.pieces[i].line, expected.pieces[i].pause));
    EXPECT_EQ(document.sentences[i].break_seconds, 0);
  }
  EXPECT_EQ(unknown_symbol_table(document.dropped), unknown_symbol_table(expected.dropped));
  EXPECT_EQ(error_of([&] { prepare_document(voice, raw); }), error_of([&] { prepare_speech(voice, raw); }));
}

TEST(Document, TheMarkupFollowsTheExtension) {
  EXPECT_EQ(markup_of("README.MD"), Markup::kMarkdown);
  EXPECT_EQ(markup_of("a.ssml"), Markup::kSsml);
  EXPECT_EQ(markup_of("a.md.txt"), Markup::kText);
}

}  // namespace
}  // namespace tacodca::text
