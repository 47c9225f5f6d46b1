#include "config/load.h"

#include <gtest/gtest.h>

#include <random>

#include "config/assemble.h"
#include "config/stored.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::config {
namespace {

namespace fs = std::filesystem;
using testing::contains;
using testing::error_of;
using testing::TempDir;

Recipe load_recipe(const fs::path& file) { return assemble(read_assignments(file)); }

/// `lines` begin at line 2.
Recipe parse(const std::string& lines, const std::vector<std::string>& overrides = {}) {
  return parse_recipe("data.path = 'corpus'\n" + lines, "/voices/a.toml", overrides);
}

std::string refusal(const std::string& lines, const std::vector<std::string>& overrides = {}) {
  return error_of([&] { parse(lines, overrides); });
}

TEST(Recipe, NeedsOnlyADataPath) {
  const Recipe recipe = parse("");
  EXPECT_EQ(recipe.data.paths, std::vector<fs::path>{"/voices/corpus"});
  EXPECT_EQ(recipe.model, ModelSettings{});
  EXPECT_EQ(recipe.audio.mel, audio::MelSettings{});
  EXPECT_EQ(recipe.text, text::TextSettings{});
  EXPECT_EQ(recipe.train.gradual, (std::vector<Stage>{{0, 6, 32}, {15000, 4, 32}, {30000, 2, 32}}));
  EXPECT_TRUE(contains(error_of([] { parse_recipe("[train]\nsteps = 5", "a.toml"); }),
                       "a.toml: data.path is missing"));
}

TEST(Recipe, SingleFieldsOverruleSizeAndPresetInAnyOrder) {
  const Recipe recipe =
      parse("[model]\nprenet_dim = 7\nsize = 'tiny'\n[audio]\nhop_size = 200\n", {"audio.preset=speecht5"});
  EXPECT_EQ(recipe.model.prenet_dim, 7);
  EXPECT_LT(recipe.model.encoder_dim, ModelSettings{}.encoder_dim);
  EXPECT_EQ(recipe.audio.mel.hop_size, 200);
  EXPECT_EQ(recipe.audio.mel.sample_rate, 16000);
}

TEST(Recipe, OverridesOnAStoredRecipeChangeOnlyTheirKeys) {
  const Recipe stored = parse_recipe("data.path = 'a'\nmodel.size = 'small'\ntrain.steps = 50", "r.toml");
  const Recipe changed = with_overrides(stored, {"data.held_out=3"});
  EXPECT_EQ(changed.data.held_out, 3);
  EXPECT_EQ(changed.data.paths, stored.data.paths);
  EXPECT_EQ(changed.model, stored.model);
  EXPECT_EQ(changed.train.gradual, stored.train.gradual);
}

TEST(Recipe, AHeaderWithoutANameIsRefusedByLine) {
  for (const std::string header : {"[`udio]", "[]", "[[ $a]]", "["}) {
    EXPECT_TRUE(
        testing::contains(testing::error_of([&] { parse_recipe("data.path = ['a']\n" + header, "r.toml"); }),
                          "r.toml:2: not valid TOML"));
  }
}

TEST(Recipe, DefaultStagesFollowOverriddenSteps) {
  EXPECT_EQ(parse("train.steps = 1e5", {"train.steps=1000", "model.size=small"}).train.gradual,
            (std::vector<Stage>{{0, 6, 16}, {150, 4, 16}, {300, 2, 16}}));
}

TEST(Recipe, AllowsStagesThatAreNeverReached) {
  EXPECT_EQ(parse("[train]\nsteps = 10\ngradual = [[0, 7, 4], [500, 1, 2]]").train.gradual.size(), 2);
}

TEST(Recipe, OverridesTakeTomlOrBareStrings) {
  const Recipe recipe =
      parse("", {"train.precision=fp16", "train.gradual=[[0, 3, 2]]", "text.language=\"no\"",
                 "data.speakers=225", "data.columns=id, text", "audio.trim=false",
                 "data.strip_prefix=C:\\Users\\zoë", "train.seed=1", "train.seed = 2"});
  EXPECT_EQ(recipe.train.precision, "fp16");
  EXPECT_EQ(recipe.train.gradual, (std::vector<Stage>{{0, 3, 2}}));
  EXPECT_EQ(recipe.text.language, "no");
  EXPECT_EQ(recipe.data.speakers, std::vector<std::string>{"225"});
  EXPECT_EQ(recipe.data.columns, (std::vector<std::string>{"id", "text"}));
  EXPECT_FALSE(recipe.audio.cleanup.trim);
  EXPECT_EQ(recipe.data.strip_prefix, "C:\\Users\\zoë");
  EXPECT_EQ(recipe.train.seed, 2);
}

TEST(Recipe, AListWhoseQuotesTheShellTookStillReads) {
  EXPECT_EQ(parse("", {"data.columns=[id,text]"}).data.columns, (std::vector<std::string>{"id", "text"}));
}

TEST(Recipe, PathsStartFromTheRecipeButOverridesFromTheWorkingFolder) {
  const Recipe recipe =
      parse("data.cache_dir = '~/cache'\ndata.audio_dir = '..\\clips\\'", {"data.path=2024"});
  EXPECT_EQ(recipe.data.paths, std::vector<fs::path>{fs::current_path() / "2024"});
  EXPECT_EQ(recipe.data.audio_dir, "/clips");
  EXPECT_EQ(recipe.data.cache_dir, fs::path(std::getenv("HOME")) / "cache");
}

TEST(Recipe, DotDotAfterALinkLeadsWhereTheSystemLeads) {
  const TempDir dir;
  dir.write("real/corpus/metadata.csv", "");
  dir.write("real/recipes/a.toml", "data.path = '../corpus'");
  fs::create_directory_symlink(dir / "real/recipes", dir / "link");
  EXPECT_TRUE(fs::equivalent(load_recipe(dir / "link/a.toml").data.paths[0], dir / "real/corpus"));
}

TEST(Recipe, AMissingInputNamesItsLine) {
  const TempDir dir;
  const fs::path file = dir.write("a.toml", "[data]\npath = ['.', 'gone']");
  EXPECT_TRUE(
      contains(error_of([&] { load_recipe(file); }), "a.toml:2: data.path names " + (dir / "gone").string()));
  EXPECT_TRUE(contains(error_of([&] { load_recipe(dir / "b.toml"); }), "b.toml"));
  EXPECT_TRUE(contains(error_of([&] { load_recipe(dir.path()); }), "tacodca init"));
}

TEST(Recipe, MistakesAreOneLineWithPlaceAndRemedy) {
  const std::pair<const char*, const char*> cases[] = {
      {"train.precison = 'fp16'", R"(unknown key "train.precison"; did you mean "train.precision"?)"},
      {"trian.steps = 1", R"(did you mean "train.steps")"},
      {"model.hop_size = 1", R"(did you mean "audio.hop_size")"},
      {"steps = 1", R"(did you mean "train.steps")"},
      {"train.batch_size = 8", R"(did you mean "train.gradual")"},
      {"train.warmup = 8", R"(did you mean "train.warmup_steps")"},
      {"[scheduler]", "docs/recipe.md"},
      {"[[train]]", "write [train]"},
      {"version = 2\nnew.key = 1", "update tacodca"},
      {"train.steps = '10'", "train.steps must be a whole number from 1"},
      {"audio.trim = 'false'", "without quotes"},
      {"```toml", "remove this line"},
      {"train.steps = 1.5", "whole number"},
      {"train.steps = 0", "not 0"},
      {"train.steps = {a = 1}", "not a table"},
      {"model.prenet_dim = 4294967297", "from 1 to 8192"},
      {"train.learning_rate = nan", "above 0, not nan"},
      {"train.learning_rate = inf", "above 0, not inf"},
      {"model.rnn_dropout = 1", "below 1"},
      {"audio.trim = 1", "true or false"},
      {"model.size = 'huge'", R"(one of "tiny", "small", "full")"},
      {"model.encoder_dim = 33", "must be even"},
      {"model.filter_length = 20", "must be odd"},
      {"audio.sample_rate = 8000", "set audio.max_hz to 4000 or less"},
      {"audio.hop_size = 2000", "at most audio.window_size"},
      {"audio.fft_size = 512", "at most audio.fft_size"},
      {"audio.min_hz = 9000", "under audio.max_hz"},
      {"data.min_seconds = 40", "under data.max_seconds"},
      {"train.gradual = []", "[steps done, r, batch size]"},
      {"train.gradual = [0, 2, 8]", "[steps done, r, batch size]"},
      {"train.gradual = [[0, 2]]", "three whole numbers"},
      {"train.gradual = [[5, 2, 8]]", "begin at step 0"},
      {"train.gradual = [[0, 2, 8], [0, 1, 8]]", "after the stage before"},
      {"train.gradual = [[0, 0, 8]]", "r must be from 1 to 32"},
      {"train.gradual = [[0, 33, 8]]", "r must be from 1 to 32"},
      {"train.gradual = [[0, 2, 0]]", "batch size must be"},
      {"text.language = '../x'", "a tag such as"},
      {"text.symbols = ['a', 'a']", "listed twice"},
      {"text.symbols = 'abc'", "a list of strings"},
      {"text = {input = 'phones', lexicon = 'x'}", "remove one"},
      {R"(data.audio_dir = "voice\wavs")", "single quotes"},
      {R"(data.audio_dir = "voice\new")", "single quotes"},
      {R"(data.audio_dir = 'C:\voice')", "Windows drive"},
      {"model.size = “tiny”", "curly quote"},
      {"model.size = tiny", "put text in quotes"},
      {"audio.trim = False", "lower case"},
      {"train.steps = 15,000", "write a number as"},
      {"steps: 5", "key = value"},
      {"data.path = 'again'", "keep one"},
      {"DATA.PATH = 'again'", "keep one"},
  };
  for (const auto& [line, remedy] : cases) {
    const std::string message = refusal(line);
    EXPECT_TRUE(message.starts_with("/voices/a.toml:2: ")) << line << " gave " << message;
    EXPECT_TRUE(contains(message, remedy));
    EXPECT_EQ(message.find('\n'), std::string::npos) << message;
  }
}

TEST(Recipe, AMistakeInAnOverrideNamesTheOverride) {
  EXPECT_TRUE(contains(refusal("", {"train.steps=many"}), "--set train.steps=many: train.steps must be"));
  EXPECT_TRUE(contains(refusal("", {"train.steps"}), "--set train.steps: write section.key=value"));
  EXPECT_TRUE(contains(refusal("", {"train.gradual=[[0,2,8]"}), "not a valid TOML list"));
  EXPECT_TRUE(
      contains(refusal("audio.max_hz = 8000", {"audio.sample_rate=8000"}), "--set audio.sample_rate=8000: "));
  EXPECT_TRUE(contains(refusal("", {"train.steps=1\nx = 2"}), "whole number"));
}

TEST(Recipe, FilesFromWindowsEditorsLoadAsCleanOnes) {
  const TempDir dir;
  const auto load = [&](const std::string& bytes) {
    return to_json(load_recipe(dir.write("a.toml", bytes)));
  };
  const std::string clean = load("# café\n[data]\npath = \".\"\n[model]\nsize = \"tiny\"\n");
  const std::string windows_1252 = "# caf\xe9\r\n[data]\r\npath = \".\"\r\n[model]\r\nsize = \"tiny\"\r\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : windows_1252) utf16 += {c, '\0'};
  EXPECT_TRUE(
      contains(error_of([&] { load(windows_1252); }), "a.toml:1: has a character that is not valid UTF-8"));
  EXPECT_EQ(load(utf16), clean);
  EXPECT_EQ(load("\xef\xbb\xbf[data]\rpath = \".\"\r[model]\rsize = \"tiny\""), clean);
  EXPECT_EQ(load("[Data]\nPath\u00a0=\u00a0\". \"\n[MODEL]\n  size = \" Tiny\"  "), clean);
}

TEST(Recipe, RefusesHugeOrDeeplyNestedText) {
  std::string dotted;
  for (int i = 0; i < 200000; ++i) dotted += "a.";
  EXPECT_TRUE(contains(refusal(dotted + "a = 1"), "too large"));
  EXPECT_TRUE(contains(refusal("x = '''a''''\n[" + dotted + "a]"), "too large"));
  EXPECT_TRUE(contains(refusal("x = " + std::string(100000, '[')), "a.toml:2: not valid TOML"));
  EXPECT_TRUE(contains(refusal(dotted.substr(0, 19'000) + "a = 1"), "unknown key"));
  EXPECT_TRUE(contains(refusal(std::string(2 << 20, '\n')), "too large"));
  EXPECT_EQ(refusal("data.strip_prefix = '" + std::string(40, '[') + "' # " + std::string(40, '.')),
            "no error");
}

TEST(Recipe, AListClosedByABraceIsRefused) {
  for (const char* list : {"[}", "[[0, 6, }]"})
    EXPECT_NE(refusal(std::string("[train]\ngradual = ") + list).find("a.toml:3: not valid TOML"),
              std::string::npos)
        << list;
}

TEST(Recipe, AccentsAreSafeAfterAWrappedLineAndInABareWord) {
  const std::string start = "data.path = 'a'\n[train]\ntest_sentences = ";
  EXPECT_EQ(parse_recipe(start + "[\"\"\"un \\\n  élan \\\\é\"\"\", 'ÿ']", "a.toml").train.test_sentences,
            (std::vector<std::string>{"un élan \\é", "ÿ"}));
  EXPECT_NE(refusal(start + "\"\"\"\\é\"\"\"").find("not valid TOML"), std::string::npos);
  EXPECT_NE(refusal(start + "0[\"ÿ\"]").find("not valid TOML"), std::string::npos);
}

TEST(Recipe, DamagedTextLoadsOrIsRefusedOnOneLine) {
  const std::string sound =
      "[train]\nsteps = 40\ngradual = [[0, 6, 4], [20, 2, 4]]\n[model]\nsize = \"tiny\" # x\n";
  const std::string_view junk = "[]{}\"'\\=,.#\n -0e\xc3\xa9";
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = sound;
    for (int edit = 0; edit < 3; ++edit) text[random() % text.size()] = junk[random() % junk.size()];
    const std::string message = refusal(text);
    EXPECT_TRUE(message == "no error" || message.starts_with("/voices/a.toml:")) << message;
    EXPECT_EQ(message.find('\n'), std::string::npos) << message;
  }
}

}  // namespace
}  // namespace tacodca::config
