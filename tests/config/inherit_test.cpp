#include <gtest/gtest.h>

#include "config/load.h"
#include "config/schedule.h"
#include "config/stored.h"
#include "io/file.h"
#include "io/run_layout.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::config {
namespace {

Recipe fine_tuning(const std::vector<std::string>& overrides = {},
                   const std::optional<Recipe>& trained = {}) {
  const testing::TempDir folder;
  io::write_file_atomically(folder / "voice.toml", "data.path = '.'\ntrain.from = 'builtin:en'\n");
  return load_recipe(folder / "voice.toml", overrides, trained);
}

TEST(TrainFrom, SettingsThatAreNotNamedComeFromTheModel) {
  const Recipe base = *recipe_in(io::model_file("builtin:en"));
  const Recipe recipe = fine_tuning({"model.size=small", "train.learning_rate=0.125"});
  EXPECT_EQ(recipe.train.from, "builtin:en");
  EXPECT_EQ(recipe.model.encoder_dim, base.model.encoder_dim);
  EXPECT_EQ(recipe.audio.mel, base.audio.mel);
  EXPECT_EQ(recipe.text.input, "flite");
  EXPECT_EQ(recipe.train.gradual.back().r, base.train.gradual.back().r);
  EXPECT_EQ(recipe.train.learning_rate, 0.125);
  EXPECT_FALSE(recipe.model.multi_speaker);
  EXPECT_EQ(recipe.train.letter_fraction, 0);
  EXPECT_EQ(fine_tuning({"text.language=fr"}).text.input, "characters");
}

TEST(TrainFrom, TheEncoderIsFrozenOnlyWhereTheBaseVoiceReadsTheText) {
  for (const char* setting : {"text.input=flite", "text.language=en-GB", "train.steps=300"})
    EXPECT_EQ(fine_tuning({setting}).train.freeze, std::vector<std::string>{"encoder"}) << setting;
  for (const char* setting : {"text.input=characters", "text.input=phones", "text.language=ru"}) {
    EXPECT_TRUE(fine_tuning({setting}).train.freeze.empty()) << setting;
    EXPECT_EQ(fine_tuning({setting}).model.frame_dropout, 0.5) << setting;
  }
  EXPECT_TRUE(fine_tuning({"train.freeze=[]"}).train.freeze.empty());
  EXPECT_EQ(vocoder_steps(fine_tuning({"train.steps=300"})), 600);
}

TEST(TrainFrom, WhatTheBaseVoiceLacksMeansTrainingFromScratch) {
  for (const char* setting :
       {"model.size=tiny", "model.size=full", "audio.preset=speecht5", "audio.bands=40",
        "model.attention=location", "model.architecture=tacotron", "model.encoder_dim=64"}) {
    const Recipe recipe = fine_tuning({setting});
    EXPECT_TRUE(recipe.train.from.empty()) << setting;
    EXPECT_EQ(recipe.train.optimizer, "adam") << setting;
    EXPECT_EQ(recipe.train.gradual.size(), 3) << setting;
  }
  for (const char* setting : {"model.rnn_dropout=0", "model.multi_speaker=true", "audio.trim=false"})
    EXPECT_FALSE(fine_tuning({setting}).train.from.empty()) << setting;
}

TEST(TrainFrom, ARunGoesOnWithTheSettingsThatItBeganWith) {
  Recipe begun = fine_tuning();
  begun.train.learning_rate *= 3;
  begun.train.gradual = {{0, 5, 5}};
  begun.model.encoder_dim = 10;
  begun.train.from = "/gone.safetensors";
  Recipe resumed = fine_tuning({}, begun);
  resumed.data = begun.data;
  EXPECT_TRUE(differences(begun, resumed).empty());
}

TEST(TrainFrom, AModelThatIsNotThereIsNamed) {
  EXPECT_NE(testing::error_of([] { fine_tuning({"train.from=builtin:xx"}); }).find("use builtin:en"),
            std::string::npos);
  EXPECT_NE(testing::error_of([] { fine_tuning({"train.from=/gone"}); }).find("/gone"), std::string::npos);
}

}  // namespace
}  // namespace tacodca::config
