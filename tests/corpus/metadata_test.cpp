#include "corpus/metadata.h"

#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

/// "audio/speaker/text" for each row.
Strings rows_of(const Manifest& manifest) {
  Strings rows;
  for (const Row& row : manifest.rows) rows.push_back(row.audio_name + "/" + row.speaker + "/" + row.text);
  return rows;
}

Manifest parse(std::string_view text, const MetadataOptions& options = {}) {
  return parse_metadata(text, "metadata.csv", options);
}
Strings read(std::string_view text, const MetadataOptions& options = {}) {
  return rows_of(parse(text, options));
}
Strings rejected(const Manifest& manifest) { return lines_and_kinds(manifest.problems, Severity::kUnusable); }
std::string refusal(std::string_view text, const MetadataOptions& options = {}) {
  return error_of([&] { parse(text, options); });
}

TEST(Table, AnEmptyNormalizedColumnFallsBackToTheRawText) {
  const Manifest manifest = parse("a1|The gate is open.\na2|Room 4.|Room four.\na3|Hello.|\na4\n");
  EXPECT_EQ(rows_of(manifest), (Strings{"a1//The gate is open.", "a2//Room four.", "a3//Hello."}));
  EXPECT_EQ(rejected(manifest), Strings{"4 no_text"});
  EXPECT_EQ(manifest.problems[0].file, "metadata.csv");
}

TEST(Table, ASpeakerNumberIsNeverTheText) {
  const Strings expected = {"wavs/a1.wav/0/The gate is open."};
  EXPECT_EQ(read("wavs/a1.wav|The gate is open.|0"), expected);
  EXPECT_EQ(read("wavs/a1.wav|0|The gate is open."), expected);
  EXPECT_TRUE(contains(refusal("a1.wav|0|\na2.wav|0|\n"), "data.columns"));
}

TEST(Table, TellsSpeakersFromDurationsAndLanguages) {
  EXPECT_EQ(read("a1|1.52|Go on.\na2|0.87|Stop it."), (Strings{"a1//Go on.", "a2//Stop it."}));
  EXPECT_EQ(read("a1|0.0|Go on.\na2|1.0|Stop it."), (Strings{"a1/0.0/Go on.", "a2/1.0/Stop it."}));
  EXPECT_EQ(read("a1|EN|anna|Go on.\na2|EN|bob|Stop it."), (Strings{"a1/anna/Go on.", "a2/bob/Stop it."}));
  EXPECT_EQ(read("a1|Anna Lee|Go on.\na2|Anna Lee|Stop."),
            (Strings{"a1/Anna Lee/Go on.", "a2/Anna Lee/Stop."}));
}

TEST(Table, ASpeakerBeforeTheIdIsNotTakenForIt) {
  const Strings expected = {"a1/anna/Go on.", "a2/anna/Stop it."};
  EXPECT_EQ(read("anna|a1|Go on.\nanna|a2|Stop it."), expected);
  EXPECT_EQ(read("Go on.|anna|a1\nStop it.|anna|a2"), expected);
}

TEST(Table, ManySpeakersWithFewClipsAreSpeakersButLengthsAreNot) {
  const auto table = [](const auto& second_cell) {
    std::string text;
    for (int row = 0; row < 30; ++row)
      text += "a" + std::to_string(row) + ".wav|" + second_cell(row) + "|Go " +
              std::string(1 + row * 7 % 30, 'o') + ".\n";
    return parse(text);
  };
  EXPECT_EQ(table([](int row) { return std::to_string(100 + row % 23); }).rows.at(24).speaker, "101");
  EXPECT_EQ(table([](int row) { return "p" + std::to_string(row % 23); }).rows.at(24).speaker, "p1");
  const Manifest lengths =
      table([](int row) { return std::to_string(900 + 70 * std::min(row * 7 % 30, 27)); });
  EXPECT_EQ(lengths.rows.at(24).speaker, "");
  EXPECT_TRUE(lengths.problems.empty());
  const Manifest all_different = table([](int row) { return std::to_string(100 + row); });
  EXPECT_EQ(lines_and_kinds(all_different.problems, Severity::kWarning), Strings{"0 ignored_column"});
}

TEST(Table, ShortSentencesInAnotherScriptAreNotSpeakers) {
  for (const char* text : {"a1|你好|ni3 hao3\na2|谢谢。|xie4 xie4\na3|再见|zai4 jian4\na4|请进|qing3 jin4\n",
                           "a1|Привет|pri vet\na2|Спасибо|spa si bo\n"}) {
    EXPECT_TRUE(contains(refusal(text), "data.columns")) << text;
  }
  EXPECT_EQ(read("a1|张三|ni3 hao3\na2|张三|zai4 jian4\n"),
            (Strings{"a1/张三/ni3 hao3", "a2/张三/zai4 jian4"}));
}

TEST(Table, BarsInsideACellAreText) {
  const Strings expected = {"a1.wav//g o | o n", "a2.wav//n o | s o"};
  EXPECT_EQ(read("a1.wav\tg o | o n\na2.wav\tn o | s o\n"), expected);
  EXPECT_EQ(read("a1.wav\tg o | o n\na2.wav\tn o | s o\n", {{"id", "text"}}), expected);
  EXPECT_EQ(read("g o | o n\ta1.wav\nn o | s o\ta2.wav\n"), expected);
  EXPECT_EQ(read("a1.wav,g o | o n\na2.wav,n o | s o\n"), expected);
}

TEST(Table, AColonInAPathOrATimeEndsNoCell) {
  EXPECT_EQ(read("C:\\a1.wav,Go.\nC:\\a2.wav,No.\n"), (Strings{"C:\\a1.wav//Go.", "C:\\a2.wav//No."}));
  EXPECT_EQ(read("T10:05 Go.\nT10:06 No.\n"), (Strings{"T10:05//Go.", "T10:06//No."}));
}

TEST(Table, AFewNotesAreNotSpeakers) {
  EXPECT_TRUE(contains(refusal("a1|Go on.|redo\na2|Stop it.|\na3|Not so.|"), "data.columns"));
}

TEST(Table, AmbiguousColumnsAreRefusedUntilNamed) {
  const std::string text = "a1|The gate is open.|Das Tor ist offen.\na2|Good day.|Guten Tag.\n";
  EXPECT_TRUE(contains(refusal(text), "metadata.csv:1: cannot tell"));
  EXPECT_TRUE(contains(refusal(text), "data.columns"));
  EXPECT_TRUE(contains(refusal("a1|red|green\na2|blue|yellow\n"), "data.columns"));
  EXPECT_EQ(read(text, {{"id", "ignore", "text"}}), (Strings{"a1//Das Tor ist offen.", "a2//Guten Tag."}));
  EXPECT_TRUE(contains(refusal(text, {{"id", "txet"}}), "\"txet\""));
  EXPECT_TRUE(contains(refusal(text, {{"id", "speaker"}}), "needs both"));
}

TEST(Table, AHeaderWithoutTextIsRefusedUntilNamed) {
  EXPECT_TRUE(contains(refusal("file|Satz\na1|Guten Tag.\n"), "data.columns"));
  EXPECT_EQ(read("file|Satz\na1|Guten Tag.\n", {{"id", "text"}}), Strings{"a1//Guten Tag."});
}

TEST(Table, APhoneColumnIsUsedOnlyForPhones) {
  const std::string text = "id|text|phonemes\na1|red|R EH1 D\n";
  EXPECT_EQ(read(text), Strings{"a1//red"});
  EXPECT_EQ(read(text, {.phones = true}), Strings{"a1//R EH1 D"});
}

TEST(Table, EveryWayToSaveItGivesTheSameRows) {
  for (const char* text : {
           "a1|Well, go.\na2|Say \"no\".",
           "\n  a1 | Well, go. \n\n|\na2\t|\u00A0Say \"no\".\t\n \n",
           "a1\tWell, go.\na2\tSay \"no\".\n",
           "a1;Well, go.\n;\na2;\"Say \"\"no\"\".\"\n",
           "a1,\"Well, go.\",,\na2,\"Say \"\"no\"\".\",,\n,,,\n",
           "a1,Well, go.\na2,Say \"no\".\n",
           "; prompts\na1: Well, go.\na2: Say \"no\".\n",
           "a1:Well, go.\na2:Say \"no\".\n",
           "a1 Well, go.\na2 Say \"no\".\n",
           "sep=;\na1;Well, go.\na2;Say \"no\".\n",
           "\"a1\"|\"Well, go.\"\n\"a2\"|\"Say \"\"no\"\".\"\n",
           "a1|Well, go.\na2|\"Say \"\"no\"\".\"\n",
           "a1|\"Well,\ngo.\"\na2|\"Say \"\"no\"\".\"\n",
           "\"a1|Well, go.\"\n\"a2|Say \"\"no\"\".\"\n",
           "My voice, first day\n\na1|Well, go.\n# a3|Not this.\na2|Say \"no\".\n",
           "Takes\n Transcript ;Notes;FILE NAME\nWell, go.;;a1\nSay \"no\".;again;a2\n",
           ",id,text\n0,a1,Well, go.\n,id,text\n0,a2,Say \"no\".\n",
           "\ta1\tWell, go.\n\ta2\tSay \"no\".\n",
           "Well, go.|a1\nSay \"no\".|a2\n",
           "```csv\na1|Well, go.\na2|Say \"no\".\n```\n",
       }) {
    const Manifest manifest = parse(text);
    EXPECT_EQ(rows_of(manifest), (Strings{"a1//Well, go.", "a2//Say \"no\"."})) << text;
    EXPECT_EQ(rejected(manifest), Strings{}) << text;
  }
}

TEST(Table, BareQuotesBelongToTheText) {
  EXPECT_EQ(
      read("a1|\"It opens here\na2|and closes here\"\na3|\"Whole.\"\na4|\"So,\" he said."),
      (Strings{"a1//\"It opens here", "a2//and closes here\"", "a3//\"Whole.\"", "a4//\"So,\" he said."}));
}

TEST(Table, LineNumbersCountEveryLine) {
  const Manifest manifest = parse("A title\nid,text\n\na1,\"Two\nlines.\"\na2,\na3,Go.\n");
  EXPECT_EQ(lines_and_kinds(manifest.problems, Severity::kWarning), (Strings{"1 title", "4 line_break"}));
  EXPECT_EQ(rejected(manifest), Strings{"6 no_text"});
  EXPECT_EQ(manifest.rows.back().line, 7);
}

TEST(Table, AStraySeparatorCostsOnlyItsRow) {
  const Manifest manifest = parse("a1|Go on.\na2|Either|or else.\na3|Stop it.\n");
  EXPECT_EQ(rows_of(manifest), (Strings{"a1//Go on.", "a3//Stop it."}));
  EXPECT_EQ(rejected(manifest), Strings{"2 bad_row"});
}

TEST(Metadata, RowsPastALimitAreReportedAndTheRestRead) {
  const Manifest table =
      parse("a1|" + std::string(kMaxRowBytes, 'x') + "\na2|" + std::string(kMaxTranscriptBytes + 1, 'x') +
            "\na3|x" + std::string(kMaxColumns, '|') + "\na4|Go.\n");
  EXPECT_EQ(rejected(table), (Strings{"1 too_long", "2 too_long", "3 too_long"}));
  EXPECT_EQ(rows_of(table), Strings{"a4//Go."});

  const Manifest manifest =
      parse("{\"a\":" + std::string(100'000, '[') + "\n" + R"({"path":"a2","text":"Go."})");
  EXPECT_EQ(rejected(manifest), Strings{"1 too_long"});
  EXPECT_EQ(rows_of(manifest), Strings{"a2//Go."});
}

TEST(JsonManifest, ABrokenObjectCostsOnlyItsLine) {
  const Manifest manifest = parse(R"({"audio_filepath": "a1", "text": "Open {
{"audio_filepath": "a2", "text": "NaN, }", "duration": NaN,}
{"audio_filepath": "a3"}
{"audio_filepath": "a4", "text": "Go.", "offset": 1.5, "duration": 2})");
  EXPECT_EQ(rejected(manifest), (Strings{"1 bad_row", "3 bad_row"}));
  ASSERT_EQ(rows_of(manifest), (Strings{"a2//NaN, }", "a4//Go."}));
  EXPECT_EQ(manifest.rows[1].end_seconds, 3.5);
}

TEST(JsonManifest, MayBeAnIndentedArray) {
  const Manifest manifest = parse(
      "[\n  {\n    \"path\": \"a1\",\n    \"text\": \"Go.\"\n  },\n  {\"path\": \"a2\", \"text\": "
      "\"No.\"}\n]");
  ASSERT_EQ(rows_of(manifest), (Strings{"a1//Go.", "a2//No."}));
  EXPECT_EQ(manifest.rows[1].line, 6);
}

TEST(Kaldi, ReportsEveryEntryThatDoesNotJoinUp) {
  const Manifest manifest = parse_kaldi({.text = "a1 Go.\na2 No.\na3 So.\na4 Oh.\n",
                                         .wav_scp = "tape tape.wav\n",
                                         .segments = "a1 tape 0 1\na2 tape 2 1\na3 lost 0 1\na5 tape 3 4\n"},
                                        "data");
  EXPECT_EQ(rows_of(manifest), Strings{"tape.wav//Go."});
  EXPECT_EQ(rejected(manifest),
            (Strings{"2 bad_segment", "3 missing_audio", "4 missing_audio", "4 no_text"}));
  EXPECT_EQ(manifest.problems[0].file, "data/segments");
}

TEST(Kaldi, AnyKindOfSpaceEndsTheKey) {
  const Manifest manifest =
      parse_kaldi({.text = "a1\u00A0Go.\na2\u3000No.", .wav_scp = "a1\tx\na2 y"}, "data");
  EXPECT_EQ(rows_of(manifest), (Strings{"x//Go.", "y//No."}));
}

TEST(Table, AnyTextSurvivesBeingSavedAsCsv) {
  std::mt19937 random(1);
  const Strings pieces = {"go", " ", ",", ";", "|", "\"", "\t", "é", ":", "#", "'"};
  for (int trial = 0; trial < 400; ++trial) {
    const char separator = "|\t;,"[trial % 4];
    std::string file = std::string("id") + separator + "text\n";
    Strings expected;
    for (int row = 0; row < 4; ++row) {
      std::string text = "x";
      for (int piece = 0; piece < 6; ++piece) text += pieces[random() % pieces.size()];
      text += '.';
      expected.push_back("a" + std::to_string(row) + "//" + text);
      file += "\"a" + std::to_string(row) + '"' + separator + '"';
      for (const char c : text) file.append(c == '"' ? 2 : 1, c);
      file += "\"\n";
    }
    ASSERT_EQ(read(file), expected) << file;
  }
}

TEST(Metadata, AnyBytesGiveRowsWithTextAndRealLinesOrARefusal) {
  std::mt19937 random(2);
  const Strings pieces = {"a1", ".wav", "|", "|", "\n", "\n",   "\"",   ",", ";",    "\t", " ", "{",
                          "}",  "(",    ")", ":", "\\", "text", "path", "0", "sep=", "#",  "[", "\xC3"};
  int parsed = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (auto count = random() % 30; count > 0; --count) text += pieces[random() % pieces.size()];
    Manifest manifest = parse_kaldi({text, text, text, trial % 2 == 0 ? text : ""}, "data");
    parsed += error_of([&] { manifest.append(parse(text)); }) == "no error";
    for (const Row& row : manifest.rows) {
      ASSERT_FALSE(row.text.empty() || row.audio_name.empty()) << text;
      ASSERT_TRUE(row.line >= 1 && row.line <= std::ranges::count(text, '\n') + 1) << text;
    }
  }
  EXPECT_GT(parsed, 4000);
}

}  // namespace
}  // namespace tacodca::corpus
