#include "corpus/timed/timed_text.h"

#include <fmt/format.h>

#include "corpus/metadata.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

/// "START-END speaker/text" for each row.
Strings timed_rows(const Manifest& manifest) {
  Strings rows;
  for (const Row& row : manifest.rows)
    rows.push_back(fmt::format("{:g}-{:g} {}/{}", row.start_seconds, row.end_seconds, row.speaker, row.text));
  return rows;
}

Manifest timed(std::string_view text) {
  return parse_timed_text(text, "talk.srt", "talk.wav").value_or(Manifest{});
}

/// What is said in subtitles with these cues, each a second long.
Strings said_in(const Strings& cues) {
  std::string text;
  for (std::size_t index = 0; index < cues.size(); ++index)
    text +=
        fmt::format("{0}\n00:00:{0:02},000 --> 00:00:{1:02},000\n{2}\n\n", index + 1, index + 2, cues[index]);
  Strings said;
  for (const Row& row : timed(text).rows) said.push_back(row.speaker + "/" + row.text);
  return said;
}

const Strings kTwoTimedRows = {"0.5-2 /Well, go.", "62.25-64 /Say \"no\"."};

TEST(TimedText, EveryFormatGivesTheSameRows) {
  for (const char* text : {
           "1\n00:00:00,500 --> 00:00:02,000\nWell,\ngo.\n\n2\n00:01:02,250 --> 00:01:04,000\nSay \"no\".",
           "1\n\n0:00:00.5 -> 0:00:02\n\nWell, go.\n\n2\n\n0:01:02.25–>0:01:04\n\nSay \"no\".\n",
           "2\n00:01:02,250 --> 00:01:04,000\nSay \"no\".\n1\n00:00:00,500 --> 00:00:02,000\nWell, go.\n",
           "WEBVTT - day 1\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:00.500 --> 00:02.000 "
           "line:0\n"
           "<v Anna>Well, go.</v>\n\nNOTE check\nthis\n\nsecond\n01:02.250 --> 01:04.000\nSay "
           "&quot;no&#34;.\n",
           "0.500000\t2.000000\tWell, go.\n\\\t100.0\t4000.0\n62.250000\t64.000000\tSay \"no\".\n",
           "0,500000\t2,000000\tWell, go.\n62,250000\t64,000000\tSay \"no\".\n",
           "Day one\n0.5  2.0 Well, go.\n62.25 64.0  Say \"no\".\n",
           "Label,End (s),Start (s)\n\"Well, go.\",2,0.5\n\"Say \"\"no\"\".\",64,62.25\n",
           "start, end, text\n0.5, 2, Well, go.\n62.25, 64, Say \"no\".\n",
           "sep=,\nstart,end,text\n0.5,2,Well, go.\n62.25,64,Say \"no\".\n",
           "0,5 2,0 Well, go.\n62,25 64,0 Say \"no\".\n",
           "start\tend\ttext\n500\t2000\tWell, go.\n62250\t64000\tSay \"no\".\n",
           "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = 64\ntiers? "
           "<exists>\nsize = 2\n"
           "item []:\n item [1]:\n class = \"TextTier\"\n name = \"bell\"\n xmin = 0\n xmax = 64\n points: "
           "size = 1\n"
           " points [1]:\n number = 3\n mark = \"ding\"\n item [2]:\n class = \"IntervalTier\"\n name = "
           "\"Anna\"\n"
           " xmin = 0\n xmax = 64\n intervals: size = 3\n intervals [1]:\n xmin = 0.5\n xmax = 2\n text = "
           "\"Well, go.\"\n"
           " intervals [2]:\n xmin = 2\n xmax = 62.25\n text = \"\"\n intervals [3]:\n xmin = 62.25\n xmax = "
           "64\n"
           " text = \"Say \"\"no\"\".\"\n",
           "\"ooTextFile\"\n\"TextGrid\"\n0 64 <exists> 2\n\"IntervalTier\" \"phones\" 0 64 1 0 1 \"W\"\n"
           "\"IntervalTier\" \"sentences\" 0 64 2 ! 2 of them\n0.5 2 \"Well, go.\"\n62.25 64 \"Say "
           "\"\"no\"\".\"\n",
       }) {
    const Manifest manifest = timed(text);
    EXPECT_EQ(timed_rows(manifest), kTwoTimedRows) << text;
    EXPECT_TRUE(manifest.problems.empty()) << text;
  }
}

TEST(TimedText, ATranscriptOrATableOfClipsIsNone) {
  for (const char* text :
       {"1 2 3 go", "10:30 11:00 and noon.", "1,500,000 people came.", "1\t2\tGo.\n2\t3\tNo.\n",
        "file,start,end,text\na,0.5,2.0,Go.\n", "Go --> stop", ""}) {
    EXPECT_FALSE(parse_timed_text(text, "a.txt", "a.wav")) << text;
  }
}

TEST(Subtitles, TagsAndSoundsAreNotSpeech) {
  EXPECT_EQ(said_in({"{\\an8}<i>Go</i> <font color=\"red\">on</font>", "[door slams]",
                     "(sighs) Not (I think) so", "♪ la la\nla ♪", "- Up [APPLAUSE] here", "(wind howling)",
                     "Remember: 2 < 3 &amp; 4 > 3", "42"}),
            (Strings{"/Go on", "/Not (I think) so", "/Up here", "/Remember: 2 < 3 & 4 > 3", "/42"}));
}

TEST(Subtitles, EntitiesAreResolvedAndRubyIsSaidOnce) {
  EXPECT_EQ(said_in({"It&rsquo;s caf&eacute;&nbsp;&#x41;&#146;s", "AT&T; R&D &amp;amp;",
                     "<ruby>猫<rt>ねこ</rt></ruby>と<ruby>犬<rp>(</rp><rt>いぬ</ruby>"}),
            (Strings{"/It’s café A’s", "/AT&T; R&D &amp;", "/猫と犬"}));
}

TEST(Subtitles, TheirWordsAreThoseOfEverySpeaker) {
  EXPECT_EQ(
      subtitle_words("00:01,0 --> 00:02,0\n- Up\n- Down\n\n00:05,0 --> 00:06,0\n<v A>Go <v B>No\n", "a.vtt"),
      "Up Down\nGo No\n");
}

TEST(Subtitles, NamesAreSpeakersUntilTheNext) {
  const Strings expected = {"ANNA/Go on", "ANNA/and up", "BOB/No"};
  EXPECT_EQ(said_in({"ANNA: Go on", "and up", ">> BOB (SOFTLY):\nNo"}), expected);
  EXPECT_EQ(said_in({"<v.loud ANNA>Go on", "and up", "[BOB]: No"}), expected);
  EXPECT_EQ(said_in({"Speaker 1: Go on", "CHAPTER ONE: Up"}), (Strings{"/Go on", "/CHAPTER ONE: Up"}));
}

TEST(Subtitles, ScrollingCaptionsGiveEachWordOnce) {
  const Manifest manifest = timed(
      "WEBVTT\n\n00:00.000 --> 00:01.990 align:start\n \nthe<00:00:00.400><c> gate</c>\n\n"
      "00:01.990 --> 00:02.000\nthe gate\n \n\n00:02.000 --> 00:03.990\nthe gate\nno<00:00:02.400><c> "
      "no</c>\n\n"
      "00:03.990 --> 00:04.000\nno no\n \n\n00:04.000 --> 00:05.000\nno no\nno<00:00:04.400><c> no</c>\n");
  EXPECT_EQ(timed_rows(manifest), (Strings{"0-1.99 /the gate", "2-3.99 /no no", "4-5 /no no"}));
  EXPECT_EQ(said_in({"No", "No"}), (Strings{"/No", "/No"}));
}

TEST(TimedText, ABadCueCostsOnlyItself) {
  const Manifest cues =
      timed("00:01,0 --> 00:02,0\nGo\n\n00:04,0 --> 00:03,0\nNo\n\n00:05,0 --> 00:06,0\n- Up\n- Down\n");
  EXPECT_EQ(timed_rows(cues), Strings{"1-2 /Go"});
  EXPECT_EQ(lines_and_kinds(cues.problems, Severity::kUnusable), (Strings{"4 bad_segment", "7 overlap"}));

  const Manifest labels = timed("1.0\t2.0\tGo\n3.0\t3.0\tPoint\n4.0\t5.0\t\n");
  EXPECT_EQ(timed_rows(labels), Strings{"1-2 /Go"});
  EXPECT_EQ(lines_and_kinds(labels.problems, Severity::kUnusable), (Strings{"2 bad_segment", "3 no_text"}));
  EXPECT_EQ(timed_rows(timed("1.0\t1.0\tGo on\n3.0\t3.0\tUp\n")), (Strings{"1-3 /Go on", "3-0 /Up"}));
}

TEST(TextGrid, TiersAreSpeakersAndTheirOverlapsAreLeftOut) {
  const std::string grid =
      "\"ooTextFile\" \"TextGrid\" 0 9 2\n\"IntervalTier\" \"Anna\" 0 9 2\n0 2 \"Go on\"\n3 5 \"And so\"\n"
      "\"IntervalTier\" \"Bob\" 0 9 2\n4 6 \"Not so\"\n7 9 \"Up we go\"\n";
  EXPECT_EQ(timed_rows(timed(grid)), (Strings{"0-2 Anna/Go on", "7-9 Bob/Up we go"}));
  EXPECT_EQ(lines_and_kinds(timed(grid).problems, Severity::kUnusable), (Strings{"4 overlap", "6 overlap"}));
  EXPECT_TRUE(
      contains(error_of([&] { timed(grid.substr(0, grid.size() - 4)); }), "talk.srt:7: expected a closing"));
}

TEST(TimeColumns, AreFoundInTablesAndManifests) {
  for (const char* text : {
           "talk|0.5|2|Well, go.\ntalk|62.25|64|Say \"no\".\n",
           "talk.wav,00:00:00.500,00:00:02.000,Well, go.\ntalk.wav,00:01:02.250,00:01:04.000,Say \"no\".\n",
           "talk.wav;Well, go.;0,5;2\ntalk.wav;Say \"no\".;62,25;64\n",
           "talk.wav 0.5 2.0 Well, go.\ntalk.wav 62.25 64.0 Say \"no\".\n",
           "talk.wav|0.5|1.5|Well, go.\ntalk.wav|62.25|1.75|Say \"no\".\n",
           "text\tfile\toffset\tduration\nWell, go.\ttalk\t0.5\t1.5\nSay \"no\".\ttalk\t62.25\t1.75\n",
           "file|start_ms|end_ms|text\ntalk|500|2000|Well, go.\ntalk|62250|64000|Say \"no\".\n",
           R"({"audio": "talk", "start": 0.5, "end": 2, "text": "Well, go."}
              {"audio": "talk", "start_time": "1:02.25", "duration": 1.75, "text": "Say \"no\"."})",
       }) {
    EXPECT_EQ(timed_rows(parse_metadata(text, "metadata.csv")), kTwoTimedRows) << text;
  }
  EXPECT_EQ(timed_rows(parse_metadata("a|7|1|2|Go on.\na|7|3|5|No.\n", "m")),
            (Strings{"1-2 7/Go on.", "3-5 7/No."}));
  EXPECT_EQ(timed_rows(parse_metadata("a|1500|2000|Go.\n", "m", {{"id", "start_ms", "end_ms", "text"}})),
            Strings{"1.5-2 /Go."});
}

TEST(TimeColumns, AreNotSeenInOtherNumbers) {
  EXPECT_EQ(timed_rows(parse_metadata("a1|0|1.52|Go on.\na2|1|2.87|Stop it.\n", "m")),
            (Strings{"0-0 0/Go on.", "0-0 1/Stop it."}));
  EXPECT_EQ(timed_rows(parse_metadata("id|start|end|text\na1|2020-01-05|2020-01-06|Go.\n", "m")),
            Strings{"0-0 /Go."});
}

TEST(TimedText, AnyBytesGiveRowsWithTextAndRisingTimesOrARefusal) {
  std::mt19937 random(3);
  const Strings starts = {"0:01 --> 0:02\n", "1.0\t2.0\t",
                          "\"ooTextFile\" \"TextGrid\" 0 9 1 \"IntervalTier\" \"a\" 0 9 1 "};
  const Strings pieces = {"\n0:03 --> 0:04\n",
                          "\n",
                          "\t",
                          " ",
                          "1.5",
                          "2",
                          "\"",
                          "<",
                          ">",
                          "<v ",
                          "&#",
                          ";",
                          "[",
                          "]",
                          "(",
                          ")",
                          "♪",
                          "- ",
                          "AB:",
                          "Go. ",
                          "!",
                          "{\\",
                          "}",
                          "NOTE"};
  std::size_t rows = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = starts[trial % starts.size()];
    for (auto count = random() % 16; count > 0; --count) text += pieces[random() % pieces.size()];
    Manifest manifest;
    error_of([&] { manifest = timed(text); });
    ASSERT_TRUE(std::ranges::is_sorted(manifest.rows, {}, &Row::start_seconds)) << text;
    for (const Row& row : manifest.rows)
      ASSERT_TRUE(!row.text.empty() && row.line >= 1 && row.start_seconds >= 0) << text;
    rows += manifest.rows.size();
  }
  EXPECT_GT(rows, 1000);
}

}  // namespace
}  // namespace tacodca::corpus
