#include "check/init.h"

#include "check/plan.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

struct Initialized {
  std::string text;
  std::string account;
  config::Recipe recipe;
  std::size_t utterances = 0;
};

/// Writes the recipe in a folder beside the corpus, then loads and checks it as `train` would.
Initialized initialize(const TestCorpus& corpus, const Strings& overrides = {},
                       const std::string& folder = "", bool from_scratch = false) {
  const std::filesystem::path file = corpus.path("../recipes/voice.toml");
  Initialized result;
  result.text = initial_recipe(corpus.path(folder), file, overrides, 2, &result.account, from_scratch);
  corpus.write("../recipes/voice.toml", result.text);
  result.recipe = plan_run(file, {"data.cache_dir=" + corpus.path("../cache").string()}, 1).recipe();
  result.utterances = check_corpus(result.recipe).utterances();
  return result;
}

TEST(Init, ASmallCorpusGetsASmallModelAndARelativePath) {
  const TestCorpus corpus;
  corpus.add_rows(3);
  const Initialized result = initialize(corpus);
  EXPECT_TRUE(contains(result.text, "path = \"../voice\"\n"));
  EXPECT_EQ(result.recipe.audio.preset, "tacotron2");
  EXPECT_EQ(result.recipe.model.size, "small");
  EXPECT_EQ(result.recipe.text.input, "characters");
  EXPECT_LT(result.recipe.train.steps, 10000);
  EXPECT_EQ(result.utterances, 3);
  EXPECT_TRUE(contains(result.account, "LJSpeech layout"));
  EXPECT_TRUE(contains(result.account, "3 clips, 0.6 s at 22050 Hz"));
}

TEST(Init, FromScratchItForcesAttentionAndKeepsToWhatWasNamed) {
  const TestCorpus corpus;
  corpus.add_rows(3);
  const auto train = [&](const Strings& overrides) {
    return initialize(corpus, overrides, "", /*from_scratch=*/true).recipe.train;
  };
  EXPECT_EQ(train({}).attention_forcing, 0.8);
  EXPECT_EQ(train({"model.size=full"}).attention_forcing, 0.8);
  EXPECT_EQ(train({}).optimizer, "soap");
  EXPECT_EQ(train({"train.learning_rate=1e-4"}).learning_rate, 1e-4);
  EXPECT_EQ(train({"train.optimizer=adam"}).learning_rate, 2e-3);
  EXPECT_EQ(train({"text.input=characters", "text.language=en-gb"}).steps, 5000);
  EXPECT_EQ(train({"text.input=characters", "text.language=es"}).steps, 3000);
  EXPECT_EQ(train({"text.input=flite", "text.language=en"}).steps, 3000);
  EXPECT_EQ(train({"train.attention_forcing=0"}).gradual.front().r, 6);
}

TEST(Init, ASmallCorpusFineTunesTheBaseVoiceUnlessThatIsRuledOut) {
  const TestCorpus corpus;
  corpus.add_rows(3);
  const Initialized result = initialize(corpus);
  EXPECT_TRUE(contains(result.text, "from = \"builtin:en\""));
  EXPECT_TRUE(contains(result.account, "starts from builtin:en, because"));
  EXPECT_EQ(result.recipe.train.from, "builtin:en");
  EXPECT_FALSE(contains(initialize(corpus, {}, "", /*from_scratch=*/true).text, "from ="));
  const Initialized tiny = initialize(corpus, {"model.size=tiny"});
  EXPECT_FALSE(contains(tiny.text, "from ="));
  EXPECT_TRUE(contains(tiny.account, "from scratch, because builtin:en cannot have model.size"));
}

TEST(Init, EnglishGetsPhonesUnlessTheUserChose) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav"});
  corpus.write("metadata.csv", "a1|The gate is open.\n");
  const Initialized result = initialize(corpus);
  EXPECT_EQ(result.recipe.text.input, "english") << "which the base voice reads";
  EXPECT_EQ(initialize(corpus, {}, "", /*from_scratch=*/true).recipe.text.input, "english");
  EXPECT_EQ(result.utterances, 1);
  EXPECT_TRUE(contains(result.account, "because English spelling"));
  EXPECT_EQ(initialize(corpus, {"text.input=characters"}).recipe.text.input, "characters");
}

TEST(Init, HoursOfSpeechGetTheFullModel) {
  const TestCorpus corpus;
  corpus.add_clips({"tape.wav"});
  corpus.write("text", "a1 The gate is open.\n");
  corpus.write("wav.scp", "tape tape.wav\n");
  corpus.write("segments", "a1 tape 0 9000\n");
  const config::Recipe recipe = initialize(corpus).recipe;
  EXPECT_EQ(recipe.model.size, "full");
  EXPECT_EQ(recipe.train.steps, 100000);
  EXPECT_TRUE(recipe.train.from.empty());
}

TEST(Init, FindsTheRatePhonesAndReferenceTimes) {
  const TestCorpus corpus;
  corpus.write("wavs/a1.wav", babble(1, 0.4, 16000));
  corpus.write("metadata.csv", "a1|R EH1 D\n");
  corpus.write("lab/a1.lab", "0 0.1 R\n0.1 0.3 EH1\n0.3 0.4 D\n");
  const Initialized result = initialize(corpus);
  EXPECT_EQ(result.recipe.audio.preset, "tacotron2");
  EXPECT_EQ(initialize(corpus, {}, "", /*from_scratch=*/true).recipe.audio.preset, "speecht5");
  EXPECT_EQ(result.recipe.text.input, "phones");
  EXPECT_TRUE(contains(result.text, "reference_times = \"../voice/lab\""));

  corpus.write("metadata.csv", "a1|Дом стоит у реки.\n");
  const config::Recipe russian = initialize(corpus).recipe;
  EXPECT_EQ(russian.text.input, "characters");
  EXPECT_NE(russian.text.language, "en");
  EXPECT_TRUE(russian.data.reference_times.empty());
}

TEST(Init, ListsSpeakersAndVisiblyPicksTheLargest) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "a2.wav", "a3.wav"});
  corpus.write("metadata.csv", "a1|anna|Go on.\na2|bob|Not so.\na3|bob|Oh no.\n");
  const Initialized result = initialize(corpus);
  EXPECT_EQ(result.recipe.data.speakers, Strings{"bob"});
  EXPECT_EQ(result.utterances, 2);
  EXPECT_TRUE(contains(result.text, "\"anna\" (1 clip)"));
  EXPECT_TRUE(contains(result.account, "Chose the largest, \"bob\""));
  EXPECT_EQ(initialize(corpus, {"data.speakers=anna"}).utterances, 1);
}

TEST(Init, KeepsEveryFolderOfOneSpeaker) {
  const TestCorpus corpus;
  for (const std::string day : {"day1", "day2", "day3"}) {
    corpus.add_clips({day + "/a.wav"});
    corpus.write(day + "/a.txt", "Go on.");
  }
  const Initialized result = initialize(corpus);
  EXPECT_EQ(result.utterances, 3);
  EXPECT_TRUE(contains(result.account, "Merged as one speaker: \"day1\""));
}

TEST(Init, OverridesSettleTheCorpusAndAreWrittenDown) {
  const TestCorpus corpus;
  corpus.write("a1.wav", babble(1, 0.4, 16000));
  corpus.write("metadata.csv", "a1|Good day.|Guten Tag.\n");
  EXPECT_TRUE(contains(error_of([&] { initialize(corpus); }), "data.columns"));
  const Initialized result = initialize(corpus, {"data.columns=[id,ignore,text]", "audio.preset=tacotron2",
                                                 "train.steps=7", "train.gradual=[[0,3,2]]"});
  EXPECT_EQ(result.recipe.data.columns, (Strings{"id", "ignore", "text"}));
  EXPECT_EQ(result.recipe.audio.preset, "tacotron2");
  EXPECT_EQ(result.recipe.train.steps, 7);
  EXPECT_EQ(result.recipe.train.gradual, (std::vector<config::Stage>{{0, 3, 2}}));
}

TEST(Init, EscapesThePath) {
  const TestCorpus corpus;
  const std::string folder = "Zoë's \"best\" \\takes #2";
  corpus.add_clips({folder + "/a1.wav"});
  corpus.write(folder + "/a1.txt", "Go.");
  EXPECT_EQ(initialize(corpus, {}, folder).utterances, 1);
}

TEST(Init, RefusesACorpusWithNothingToTrainOn) {
  const TestCorpus corpus;
  EXPECT_TRUE(contains(error_of([&] { initialize(corpus); }), "no such folder"));
  corpus.write("metadata.csv", "a1|Go.\n");
  EXPECT_TRUE(contains(error_of([&] { initialize(corpus); }), "metadata.csv:1: no audio"));
  corpus.write("a1.wav", "not audio");
  EXPECT_TRUE(contains(error_of([&] { initialize(corpus); }), "a1.wav: cannot be decoded"));
}

}  // namespace
}  // namespace tacodca::corpus
