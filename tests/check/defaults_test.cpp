#include "check/defaults.h"

#include "check/init.h"
#include "config/schedule.h"
#include "config/stored.h"
#include "config/write.h"
#include "io/run_layout.h"
#include "io/safetensors.h"
#include "tests/audio/signals.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

class Defaults : public ::testing::Test {
 protected:
  Defaults() {
    record([](audio::Wave wave) { return wave; });
    corpus.write("../voice.toml", "data.path = 'voice'\n");
  }

  /// Three clips of a quiet room, each changed by `room`.
  void record(const std::function<audio::Wave(audio::Wave)>& room) const {
    using namespace tacodca::testing;
    const audio::Wave word = voice(0.3, -20, 22050);
    const audio::Wave pause = silence(0.3, 22050);
    for (const int clip : {1, 2, 3})
      corpus.write("a" + std::to_string(clip) + ".wav",
                   room(with_hiss(joined({pause, word, pause, word, pause, word, pause}), -80, clip)));
    corpus.write("metadata.csv", "a1|The gate is open.\na2|It was not there.\na3|What is that for?\n");
  }

  config::Recipe from_scratch(const Strings& overrides = {}) const {
    return plan_run(file, overrides, 1).recipe();
  }
  config::Recipe fine_tuning(Strings overrides = {}) const {
    overrides.insert(overrides.begin(), "train.from=builtin:en");
    return from_scratch(overrides);
  }

  TestCorpus corpus;
  std::filesystem::path file = corpus.path("../voice.toml");
};

Strings keys_that_differ(const config::Recipe& first, const config::Recipe& second) {
  Strings keys;
  for (const config::Difference& difference : config::differences(first, second))
    keys.push_back(difference.key);
  return keys;
}

TEST_F(Defaults, AKeyThatIsLeftOutGetsWhatInitWouldWrite) {
  for (const bool scratch : {true, false}) {
    for (const Strings& named :
         {Strings{}, {"text.language=fr"}, {"train.steps=50"}, {"train.optimizer=adam"}}) {
      corpus.write("../init.toml",
                   initial_recipe(corpus.path(), corpus.path("../init.toml"), named, 1, nullptr, scratch));
      EXPECT_EQ(keys_that_differ(plan_run(corpus.path("../init.toml"), {}, 1).recipe(),
                                 scratch ? from_scratch(named) : fine_tuning(named)),
                Strings{});
    }
  }
  const config::Recipe recipe = from_scratch();
  EXPECT_TRUE(recipe.train.from.empty()) << "it is never implied";
  EXPECT_EQ(recipe.model.size, "small");
  EXPECT_EQ(recipe.train.optimizer, "soap");
  EXPECT_EQ(recipe.train.attention_forcing, 0.8);
  EXPECT_NE(recipe.text.input, "characters");
  EXPECT_TRUE(contains(plan_run(file, {}, 1).describe(), "train.steps = 3000: "));
}

TEST_F(Defaults, ThePapersModelKeepsItsGradualR) {
  const std::vector<config::Stage> stages = from_scratch({"model.size=full"}).train.gradual;
  EXPECT_EQ(stages, config::default_gradual(3000, 32));
}

TEST_F(Defaults, EveryKeyWrittenOutGivesTheSameRecipe) {
  for (const config::Recipe& recipe : {from_scratch(), fine_tuning(), fine_tuning({"model.size=tiny"})}) {
    corpus.write("../whole.toml", config::recipe_text(recipe, {}, [](std::string_view) { return ""; }));
    const Plan plan = plan_run(corpus.path("../whole.toml"), {}, 1);
    EXPECT_EQ(keys_that_differ(recipe, plan.recipe()), Strings{});
    EXPECT_FALSE(contains(plan.describe(), "Chosen"));
  }
}

TEST_F(Defaults, SettingsThatAreNotNamedComeFromTheBaseVoice) {
  const config::Recipe base = *config::recipe_in(io::model_file("builtin:en"));
  const config::Recipe recipe = fine_tuning({"model.size=small", "train.learning_rate=0.125"});
  EXPECT_EQ(recipe.train.from, "builtin:en");
  EXPECT_EQ(recipe.model.encoder_dim, base.model.encoder_dim);
  EXPECT_EQ(recipe.audio.mel, base.audio.mel);
  EXPECT_EQ(recipe.text.input, base.text.input);
  EXPECT_EQ(recipe.train.gradual.back().r, base.train.gradual.back().r);
  EXPECT_EQ(recipe.train.learning_rate, 0.125);
  EXPECT_FALSE(recipe.model.multi_speaker);
  EXPECT_EQ(recipe.train.letter_fraction, 0);
  EXPECT_NE(fine_tuning({"text.language=fr"}).text.input, base.text.input);
}

TEST_F(Defaults, ModelAndMelSettingsThatAreNotNamedAreThoseOfAnySource) {
  const config::Recipe source =
      corpus.recipe({"model.size=tiny", "model.prenet_dim=7", "audio.preset=speecht5", "audio.hop_size=200",
                     "audio.trim=false", "train.steps=5"});
  io::write_safetensors(corpus.path("../source"), {}, {{"recipe", config::to_json(source)}});
  const auto plan = [&](Strings named) {
    named.push_back("train.from=" + corpus.path("../source").string());
    return from_scratch(named);
  };
  EXPECT_EQ(plan({}).model, source.model);
  EXPECT_EQ(plan({}).audio.mel, source.audio.mel);
  EXPECT_EQ(plan({}).text.input, source.text.input);
  EXPECT_TRUE(plan({}).audio.cleanup.trim);
  EXPECT_NE(plan({}).train.steps, 5);
  EXPECT_EQ(plan({"model.size=tiny"}).model.prenet_dim, 7);
  EXPECT_EQ(plan({"model.prenet_dim=9"}).model.prenet_dim, 9);
  EXPECT_EQ(plan({"model.size=full"}).model, config::ModelSettings());
  EXPECT_EQ(plan({"audio.preset=tacotron2"}).audio.mel, audio::MelSettings());
}

TEST_F(Defaults, EnglishIsRehearsedAndOtherInputIsForcedToAlign) {
  for (const char* setting :
       {"text.input=english", "text.input=flite", "text.language=en-GB", "train.steps=300"}) {
    EXPECT_EQ(fine_tuning({setting}).train.freeze, Strings{"encoder"}) << setting;
    EXPECT_GT(fine_tuning({setting}).train.rehearsal, 0) << setting;
  }
  for (const char* setting : {"text.input=characters", "text.input=phones", "text.language=ru"}) {
    const config::Recipe recipe = fine_tuning({setting});
    EXPECT_TRUE(recipe.train.freeze.empty()) << setting;
    EXPECT_EQ(recipe.train.rehearsal, 0) << setting;
    EXPECT_FALSE(recipe.model.recording_condition) << setting;
    EXPECT_EQ(recipe.train.attention_forcing, 0.8) << setting;
  }
  EXPECT_EQ(fine_tuning({"text.input=flite"}).text.input, "english");
  EXPECT_TRUE(fine_tuning({"train.freeze=[]"}).train.freeze.empty());
  EXPECT_GT(config::vocoder_steps(fine_tuning({"train.steps=300"})), 0);
  EXPECT_EQ(config::vocoder_steps(fine_tuning({"train.steps=100"})), 0);
}

TEST_F(Defaults, WhatTheBaseVoiceLacksMeansTrainingFromScratch) {
  for (const char* setting :
       {"model.size=tiny", "model.size=full", "audio.preset=speecht5", "audio.bands=40",
        "model.attention=location", "model.architecture=tacotron", "model.encoder_dim=64"})
    EXPECT_EQ(keys_that_differ(fine_tuning({setting}), from_scratch({setting})), Strings{}) << setting;
  for (const char* setting : {"model.rnn_dropout=0", "model.multi_speaker=true", "audio.trim=false"})
    EXPECT_FALSE(fine_tuning({setting}).train.from.empty()) << setting;
}

TEST_F(Defaults, ARunGoesOnWithTheSettingsThatItBeganWith) {
  config::Recipe begun =
      corpus.recipe({"train.gradual=[[0,5,5]]", "model.encoder_dim=10", "data.held_out=2"});
  EXPECT_EQ(keys_that_differ(begun, plan_resume(file, {}, begun).recipe()), Strings{});
  EXPECT_EQ(keys_that_differ(begun, plan_resume(file, {"train.steps=7"}, begun).recipe()),
            Strings{"train.steps"});
  begun.train.from = "/gone.safetensors";
  EXPECT_EQ(keys_that_differ(begun, plan_resume(file, {"train.from=builtin:en"}, begun).recipe()), Strings{});
}

TEST_F(Defaults, AModelThatIsNotThereIsNamed) {
  EXPECT_TRUE(contains(error_of([&] { fine_tuning({"train.from=builtin:xx"}); }), "use builtin:en"));
  EXPECT_TRUE(contains(error_of([&] { fine_tuning({"train.from=/gone"}); }), "/gone"));
}

TEST_F(Defaults, NoiseHumAndRumbleAreNamedWithTheirLevelsAndCleaned) {
  const auto messages = [&](const config::Recipe& recipe) {
    std::string all;
    for (const Problem& problem : check_corpus(recipe, {.features = false}).problems)
      all += problem.message + '\n';
    return all;
  };
  const auto with_tone = [](double hz, double db) {
    return [=](audio::Wave wave) {
      const audio::Wave added = tacodca::testing::tone(hz, wave.seconds(), db, wave.sample_rate);
      std::ranges::transform(wave.samples, added.samples, wave.samples.begin(), std::plus());
      return wave;
    };
  };
  const Strings cache{"data.cache_dir=" + corpus.path("../cache").string()};
  EXPECT_FALSE(fine_tuning().audio.cleanup.denoise);
  EXPECT_EQ(fine_tuning().audio.cleanup.high_pass_hz, 0);
  EXPECT_FALSE(contains(messages(fine_tuning(cache)), "under the speech"));

  record([](audio::Wave wave) { return tacodca::testing::with_hiss(std::move(wave), -38); });
  EXPECT_TRUE(fine_tuning().audio.cleanup.denoise);
  EXPECT_TRUE(contains(messages(fine_tuning(cache)), "have steady noise 1")) << messages(fine_tuning(cache));
  EXPECT_TRUE(contains(messages(corpus.recipe()), "set audio.denoise = true"));

  record(with_tone(50, -38));
  EXPECT_TRUE(from_scratch().audio.cleanup.denoise);
  EXPECT_TRUE(contains(messages(fine_tuning(cache)), "have mains hum 1")) << messages(fine_tuning(cache));

  record(with_tone(31, -30));
  EXPECT_GT(fine_tuning().audio.cleanup.high_pass_hz, 0);
  EXPECT_TRUE(from_scratch().audio.cleanup.trim_to_words);
  EXPECT_TRUE(contains(messages(fine_tuning(cache)), "have rumble"));
}

}  // namespace
}  // namespace tacodca::corpus
