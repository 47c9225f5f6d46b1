#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

struct Fixture {
  std::string folder;
  std::string layout;
  std::string speaker;
  Strings clips;  ///< The first three go with the three rows.
};

void PrintTo(const Fixture& fixture, std::ostream* out) { *out << fixture.folder; }

Strings numbered(const std::string& before, const std::string& after) {
  return {before + "1" + after, before + "2" + after, before + "3" + after};
}

void copy_fixture(const std::string& name, const fs::path& target) {
  fs::create_directories(target);
  fs::copy(fs::path(TACODCA_SOURCE_DIR) / "tests/corpus/fixtures" / name, target,
           fs::copy_options::recursive);
}

Strings texts_of(const CheckResult& result) {
  Strings texts;
  for (const data::Utterance& utterance : all_utterances(result)) texts.push_back(utterance.text);
  return texts;
}

const Strings kFixtureTexts = {"the gate is open.", "room four, on the left.", "she said \"not yet\" twice."};

class Layout : public ::testing::TestWithParam<Fixture> {};

TEST_P(Layout, IsDetectedReadAndAnnounced) {
  const Fixture& fixture = GetParam();
  // The second time, as an archive unpacked into a folder of its own.
  for (const std::string folder : {"", "unpacked/"}) {
    const TestCorpus corpus;
    copy_fixture(fixture.folder, corpus.path(folder));
    for (const std::string& clip : fixture.clips) corpus.add_clips({folder + clip});
    const CheckResult result = corpus.check({"text.language=en"}, {.features = false});
    EXPECT_EQ(result.corpora[0].layout, fixture.layout);
    EXPECT_EQ(left_out(result), Strings{});
    ASSERT_EQ(texts_of(result), kFixtureTexts);
    const std::string report = describe(result, corpus.recipe());
    for (int row = 0; row < 3; ++row) {
      EXPECT_EQ(all_utterances(result)[row].audio, corpus.path(folder + fixture.clips[row]));
      EXPECT_EQ(all_utterances(result)[row].speaker, fixture.speaker);
      EXPECT_TRUE(contains(report, fixture.clips[row]));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Fixtures, Layout,
    ::testing::ValuesIn(std::vector<Fixture>{
        {"ljspeech", "LJSpeech", "", numbered("wavs/a", ".wav")},
        {"nvidia", "NVIDIA file list", "", numbered("wavs/a", ".wav")},
        {"flowtron", "NVIDIA file list", "0", numbered("wavs/a", ".wav")},
        {"vits", "VITS file list", "0", numbered("wavs/a", ".wav")},
        {"coqui", "Coqui", "anna", numbered("wavs/a", ".wav")},
        {"piper", "Piper", "anna", numbered("wav/a", ".wav")},
        {"piper_ids", "Piper", "", numbered("wav/a", ".wav")},
        {"common_voice", "Common Voice", "9f2c", numbered("clips/a", ".mp3")},
        {"vctk",
         "VCTK",
         "p901",
         {"wav48_silence_trimmed/p901/p901_001_mic1.flac", "wav48_silence_trimmed/p901/p901_002_mic1.flac",
          "wav48_silence_trimmed/p901/p901_003_mic2.flac", "wav48_silence_trimmed/p901/p901_001_mic2.flac"}},
        {"libritts", "LibriTTS", "19", numbered("19/7/19_7_00", ".wav")},
        {"mailabs",
         "M-AILABS",
         "anna",
         {"by_book/female/anna/gates/wavs/a1.wav", "by_book/female/anna/gates/wavs/a2.wav",
          "by_book/female/anna/replies/wavs/a3.wav"}},
        {"nemo", "NeMo", "7", numbered("audio/a", ".wav")},
        {"kaldi", "Kaldi", "anna", numbered("takes/take", ".wav")},
        {"festvox", "Festvox", "", numbered("wav/a", ".wav")},
        {"pairs", "pairs", "", numbered("a", ".wav")},
        {"pairs", "pairs", "", numbered("wavs/A", ".WAV")},
    }));

TEST(Kaldi, SegmentsAreCutFromTheirRecording) {
  const TestCorpus corpus;
  copy_fixture("kaldi_segments", corpus.path());
  const audio::Wave session = babble(1, 1.0);
  corpus.write("session.wav", session);
  const CheckResult result = corpus.check({"audio.trim=false"});
  ASSERT_EQ(texts_of(result), kFixtureTexts);
  const data::Utterance second = all_utterances(result)[1];
  EXPECT_NEAR(second.seconds, 0.35, 1e-4);
  EXPECT_NEAR(result.dataset.samples(second)[10], session.samples[6615 + 10], 1e-4);
  EXPECT_NEAR(result.seconds, 1.0, 1e-4);

  corpus.write("segments", "a1 session 0 0.3\na2 session 0.3 9\na3 session 2 3\n");
  EXPECT_EQ(left_out(corpus.check()), (Strings{"2 bad_segment", "3 bad_segment"}));
}

TEST(Kaldi, ACommandIsReportedAndNeverRun) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav"});
  corpus.write("text", "a1 Go.\na2 No.\n");
  corpus.write("wav.scp", "a1 a1.wav\na2 touch " + corpus.path("ran").string() + " |\n");
  EXPECT_EQ(left_out(corpus.check()), Strings{"2 command"});
  EXPECT_FALSE(fs::exists(corpus.path("ran")));
}

TEST(Kaldi, AnEmptyWavScpIsNotBlamedOnTheAudioFolder) {
  const TestCorpus corpus;
  corpus.write("text", "a1 Go.\na2 No.\n");
  corpus.write("wav.scp", "");
  EXPECT_EQ(corpus.check().problems.at(0).message, "\"a1\" has no line in wav.scp");
}

TEST(Pairs, BothKindsOfOrphanAreReportedButNotAReadme) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "a2.wav"});
  corpus.write("a1.txt", "Go\r\non.\r\n");
  corpus.write("a3.txt", "No.");
  corpus.write("README.txt", "My recordings.");
  const CheckResult result = corpus.check();
  EXPECT_EQ(texts_of(result), Strings{"go on."});
  EXPECT_EQ(left_out(result), (Strings{"0 no_text", "1 missing_audio"}));
}

TEST(Folder, ListsThatOverlapAreRefused) {
  const TestCorpus corpus;
  corpus.add_clips({"wavs/a1.wav"});
  corpus.write("old.txt", "a1|Go.\n");
  corpus.write("new.txt", "a1|Go on.\n");
  EXPECT_TRUE(contains(corpus.refusal(), "(new.txt, old.txt); give one as data.path"));
  EXPECT_EQ(texts_of(corpus.check({"data.path=" + corpus.path("new.txt").string()})), Strings{"go on."});
}

TEST(Folder, AnAmbiguousListIsRefusedWhateverItsName) {
  const TestCorpus corpus;
  corpus.add_clips({"wavs/a1.wav"});
  corpus.write("list.txt", "a1|Good day.|Guten Tag.\n");
  EXPECT_TRUE(contains(corpus.refusal(), "data.columns"));
}

TEST(Folder, WithoutTranscriptsSaysWhatToAdd) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav"});
  EXPECT_TRUE(contains(corpus.refusal(), "add a metadata.csv"));
  EXPECT_TRUE(contains(corpus.refusal(), "whisper-cli -m ggml-base.bin -l auto -osrt "));
  EXPECT_TRUE(contains(corpus.refusal({"data.layout=timit"}), "kaldi"));
  corpus.write("METADATA.CSV", "\n");
  EXPECT_TRUE(contains(corpus.refusal(), "lists no clips"));
}

TEST(Folder, AListThatCannotBeReadIsNamedWithTheReason) {
  const TestCorpus corpus;
  corpus.add_clips({"wavs/S_0001.wav", "wavs/S_0002.wav"});
  corpus.write("README.txt", "My recordings.");
  corpus.write("prompts.txt", "S_0001=Go.\nS_0002=No.\n");
  EXPECT_TRUE(contains(corpus.refusal(), "prompts.txt:1: no transcript for \"S_0001=Go.\""));
  EXPECT_FALSE(contains(corpus.refusal(), "README"));
  corpus.write("prompts.txt", "S_0001:Go.\nS_0002:No.\n");
  EXPECT_EQ(texts_of(corpus.check()), (Strings{"go.", "no."}));
}

TEST(Folder, DataLayoutOverrulesDetection) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav"});
  corpus.write("metadata.csv", "a1|From the table.\n");
  corpus.write("a1.txt", "From the file.");
  EXPECT_EQ(texts_of(corpus.check()), Strings{"from the table."});
  EXPECT_EQ(texts_of(corpus.check({"data.layout=pairs"})), Strings{"from the file."});
}

TEST(Encodings, WindowsFilesReadAsTheCleanOne) {
  const std::string latin = "a1 | Good morning.\r\n\r\na2|Caf\xE9.\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : latin) utf16 += {c, '\0'};
  for (const std::string& bytes : {latin, utf16,
                                   std::string("\xEF\xBB\xBF"
                                               "a1 | Good morning.\r\ra2|Café.")}) {
    const TestCorpus corpus;
    corpus.add_clips({"wavs/a1.wav", "wavs/a2.wav"});
    corpus.write("metadata.csv", bytes);
    const CheckResult result = corpus.check({"text.language=fr", "data.encoding=windows-1252"});
    ASSERT_EQ(texts_of(result), (Strings{"good morning.", "café."}));
    EXPECT_EQ(all_utterances(result)[1].source_line, 3);
  }
}

TEST(Encodings, ACorpusInAnUnnamedCodePageIsRefusedWhole) {
  for (const auto& [name, bytes] :
       std::map<std::string, std::string>{{"metadata.csv", "a1|Go.\na2|\xD8\x65ka\n"},
                                          {"list.txt", "a1|Go.\na2|\xD8\x65ka\n"},
                                          {"a2.txt", "\n\xD8\x65ka"}}) {
    const TestCorpus corpus;
    corpus.add_clips({"a1.wav", "a2.wav"});
    corpus.write("a1.txt", "Go.");
    corpus.write(name, bytes);
    EXPECT_TRUE(contains(corpus.refusal(), name + ":2: has a character that is not valid UTF-8"));
    EXPECT_EQ(texts_of(corpus.check({"text.language=cs", "data.encoding=windows-1250"})),
              (Strings{"go.", "řeka"}));
  }
}

TEST(Encodings, AColourCodeIsNoPartOfATranscript) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav"});
  corpus.write("metadata.jsonl", R"({"audio_filepath": "a1.wav", "text": "\u001b[31mGo\u001b[0m on."})");
  EXPECT_EQ(all_utterances(corpus.check()).at(0).written, "Go on.");
}

TEST(AudioNames, ASoundFileIsTakenBeforeWhatItWasConvertedFrom) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.m4a", "a1.mkv", "a1.mp3", "a2.avi", "a2.webm", "film.mp4"});
  for (const char* name : {"a1.txt", "a2.txt"}) corpus.write(name, "Go on.");
  const CheckResult result = corpus.check();
  EXPECT_EQ(left_out(result), Strings{});
  EXPECT_EQ(all_utterances(result).at(0).audio.filename(), "a1.mp3");
  EXPECT_EQ(all_utterances(result).at(1).audio.filename(), "a2.webm");
}

TEST(AudioNames, AreFoundHoweverTheyAreWritten) {
  const TestCorpus corpus;
  corpus.add_clips({"wavs/a1.wav", "wavs/a2.wav", "wavs/a3.wav", "wavs/a4.wav", "wavs/a5.flac", "wavs/a6.WAV",
                    "wavs/a7.v2.wav", "wavs/a8e\u0301.wav"});
  corpus.write(
      "metadata.csv",
      "a1|A.\na2.wav|B.\nwavs\\a3.wav|C.\nC:\\Users\\kim\\voice\\wavs\\a4.wav|D.\n/content/a5.wav|E.\n"
      "A6|F.\na7.v2|G.\na8\u00E9|H.\n");
  EXPECT_EQ(ids_of(all_utterances(corpus.check())),
            (Strings{"a1", "a2", "a3", "a4", "a5", "a6", "a7.v2", "a8e\u0301"}));
}

TEST(AudioNames, AMissingClipNeverGetsAnotherFoldersSound) {
  const TestCorpus corpus;
  corpus.add_clips({"day1/01.wav", "day1/02.wav", "day2/02.wav"});
  corpus.write("metadata.csv", "day3/01.wav|A.\n/old/day1/01.wav|B.\n02|C.\n/old/day2/02.wav|D.\n");
  const CheckResult result = corpus.check();
  EXPECT_EQ(left_out(result), (Strings{"1 missing_audio", "3 missing_audio"}));
  EXPECT_EQ(texts_of(result), (Strings{"b.", "d."}));
}

TEST(AudioNames, MayStartFromAFolderAboveButNeverReachAnotherCorpus) {
  const TestCorpus corpus;
  corpus.add_clips({"../takes/a1.wav", "wavs/a2.wav", "../wavs/a3.wav"});
  corpus.write("metadata.csv", "takes/a1.wav|A.\nwavs/a2.wav|B.\nwavs/a3.wav|C.\n");
  EXPECT_EQ(left_out(corpus.check()), Strings{"3 missing_audio"});
}

TEST(AudioNames, WhenNoneIsFoundOneMessageNamesTheKeys) {
  const TestCorpus corpus;
  corpus.add_clips({"../elsewhere/a1.wav", "../elsewhere/a2.wav"});
  corpus.write("metadata.csv", "D:\\tts\\elsewhere\\a1.wav|A.\nD:\\tts\\elsewhere\\a2.wav|B.\n");
  EXPECT_TRUE(contains(corpus.refusal(), "metadata.csv:1: no audio"));
  EXPECT_TRUE(contains(corpus.refusal(), "data.strip_prefix"));
  EXPECT_EQ(corpus.check({"data.strip_prefix='D:\\tts'"}).utterances(), 2);
  EXPECT_EQ(corpus.check({"data.audio_dir=" + corpus.path("../elsewhere").string()}).utterances(), 2);
}

TEST(Ids, ThatClashTakeOnTheirFolders) {
  const TestCorpus corpus;
  corpus.add_clips({"digits/1.wav", "digits/2.wav", "menu/1.wav"});
  corpus.write("metadata.csv", "digits/1|One.\ndigits/2|Two.\nmenu/1|Press one.\n");
  corpus.write("held.txt", "menu/1.wav\n");
  const CheckResult result = corpus.check({"data.held_out_list=" + corpus.path("held.txt").string()});
  EXPECT_EQ(ids_of(result.dataset.train), (Strings{"2", "digits-1"}));
  EXPECT_EQ(ids_of(result.dataset.held_out), Strings{"menu-1"});
}

TEST(Speakers, AreListedUntilTheRecipeChooses) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "a2.wav", "a3.wav"});
  corpus.write("metadata.csv", "a1|bob|Go on.\na2|anna|Not so.\na3|anna|Oh no.\nlost|bob|Go up.\n");
  EXPECT_TRUE(contains(corpus.refusal(), "\"anna\" (2 clips), \"bob\" (1 clip); choose with data.speakers"));
  EXPECT_TRUE(contains(corpus.refusal({"data.speakers=ana"}), "\"anna\""));

  const CheckResult anna = corpus.check({"data.speakers=anna"});
  EXPECT_EQ(ids_of(all_utterances(anna)), (Strings{"a2", "a3"}));
  EXPECT_EQ(left_out(anna), Strings{});
  EXPECT_TRUE(contains(describe_briefly(anna, corpus.recipe()), "Not in data.speakers: \"bob\""));
  EXPECT_TRUE(contains(describe_briefly(corpus.check({"data.speakers=*"}), corpus.recipe()), "merged"));
}

TEST(Corpora, CombineWithoutMergingSpeakersSilently) {
  const TestCorpus corpus;
  corpus.add_clips({"may/wavs/a1.wav", "june/wavs/a1.wav"});
  const std::string both =
      "data.path=['" + corpus.path("may").string() + "','" + corpus.path("june").string() + "']";
  corpus.write("may/metadata.csv", "a1|Go on.\n");
  corpus.write("june/metadata.csv", "a1|Not so.\n");
  const CheckResult result = corpus.check({both});
  EXPECT_EQ(ids_of(all_utterances(result)), (Strings{"june-wavs-a1", "may-wavs-a1"}));
  EXPECT_EQ(warnings(result), Strings{"0 speakers"});

  corpus.write("may/metadata.csv", "a1|0|Go on.\n");
  corpus.write("june/metadata.csv", "a1|0|Not so.\n");
  EXPECT_TRUE(contains(corpus.refusal({both}), "\"june/0\" (1 clip), \"may/0\""));
}

}  // namespace
}  // namespace tacodca::corpus
