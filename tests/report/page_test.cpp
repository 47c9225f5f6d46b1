#include "report/page.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "io/run_layout.h"
#include "report/media.h"
#include "report/records.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::report {
namespace {

using namespace tacodca::testing;

class Page : public ::testing::Test {
 protected:
  std::string page_of(const std::vector<std::string>& names) {
    std::vector<std::filesystem::path> runs(names.size());
    std::ranges::transform(names, runs.begin(), [&](const std::string& name) { return dir / name; });
    write_report(runs, dir / "page.html");
    return dir.read("page.html");
  }

  /// What a browser takes for the data: it ends at the first '</', wherever that is.
  static Json data_of(const std::string& page) {
    const std::size_t start = page.find('>', page.find("<script id=\"runs\"")) + 1;
    return Json::parse(page.substr(start, page.find("</", start) - start));
  }

  Json shown(const std::vector<std::string>& names = {"run"}) { return data_of(page_of(names)); }

  void draw(int step) { dir.write(io::RunLayout{"run"}.alignment_picture(step), "\x89PNG"); }

  TempDir dir;
};

TEST_F(Page, ShowsTheLatestVerdictTheBestVoiceAndTheRollbacks) {
  dir.write("run/samples/1.wav", "RIFF1");
  dir.write(
      "run/evaluations.jsonl",
      R"({"step":10,"mcd_dtw":4.5,"verdict":"aligned","best":true,"samples":[{"text":"Hi","file":"samples/1.wav"}]}
{"step":20,"mcd_dtw":9,"verdict":"lost","best":false,"likely_causes":"r","reasons":["blurred"],"worst":[{"id":"a","stopped":false}]}
{"step":30,"verdict":"ali)");
  dir.write("run/rollbacks.jsonl", "{\"step\":17,\"to_step\":10,\"reason\":\"NaN\"}\n");
  draw(10);
  Json run = shown()[0];
  EXPECT_EQ(run["latest"]["verdict"], "lost");
  EXPECT_EQ(run["latest"]["likely_causes"], "r");
  EXPECT_EQ(run["latest"]["reasons"][0], "blurred");
  EXPECT_EQ(run["latest"]["worst"][0]["stopped"], false);
  EXPECT_EQ(run["best"]["samples"][0]["url"], "data:audio/wav;base64,UklGRjE=");
  EXPECT_EQ(run["curves"]["held_out/mcd_dtw"], Json::parse("[[10,10,4.5,4.5,4.5],[20,20,9,9,9]]"));
  EXPECT_EQ(run["rollbacks"][0]["to_step"], 10);
  EXPECT_EQ(run["pictures"][0]["verdict"], "aligned");
}

TEST_F(Page, EachRunCarriesItsValuesOfTheKeysThatDifferAsText) {
  for (const char* run : {"a/metrics.jsonl", "b/metrics.jsonl"}) dir.write(run, "");
  const std::vector<std::string> row{"data.path", "\"</script>\"", "\"b\""};
  write_report(std::vector{dir / "a", dir / "b"}, dir / "page.html", DifferingKeys::value_type{row});
  const Json runs = data_of(dir.read("page.html"));
  for (const int run : {0, 1})
    EXPECT_EQ(runs[run]["keys"], Json::array({Json::array({row[0], row[1 + run]})}));
}

TEST_F(Page, WorstClipsCarryTheirWordsAndBothSoundsWhereTheRunHasThem) {
  dir.write("run/worst/a.wav", "RIFF1");
  dir.write("run/worst/a-recording.wav", "RIFF2");
  dir.write("private.wav", "RIFF3");
  const Json worst = {
      {{"text", "haɪ"}, {"written", "Hi"}, {"file", "worst/a.wav"}, {"recording", "worst/a-recording.wav"}},
      {{"file", 7}, {"recording", "../private.wav"}},
      {{"text", "from an older run"}}};
  dir.write("run/evaluations.jsonl", Json{{"step", 1}, {"worst", worst}}.dump() + "\n");
  const Json clips = shown()[0]["latest"]["worst"];
  EXPECT_EQ(clips[0]["written"], "Hi");
  EXPECT_EQ(clips[0]["file_url"], "data:audio/wav;base64,UklGRjE=");
  EXPECT_EQ(clips[0]["recording_url"], "data:audio/wav;base64,UklGRjI=");
  EXPECT_EQ(clips[1]["file_url"], "");
  EXPECT_EQ(clips[1]["recording_url"], "");
  EXPECT_EQ(clips[2], worst[2]);
}

TEST_F(Page, TranscriptsIdsAndFolderNamesStayText) {
  const std::string name = "<!--<script>\"'&\xFF";
  dir.write(name + "/evaluations.jsonl",
            "{\"step\":1,\"worst\":[{\"id\":\"caf\xE9\",\"text\":\"</script><b>\\\"да\\\" \\\\\"}]}\n");
  Json run = shown({name})[0];
  EXPECT_EQ(run["name"], "<!--<script>\"'&\uFFFD");
  EXPECT_EQ(run["latest"]["worst"][0]["id"], "caf\uFFFD");
  EXPECT_EQ(run["latest"]["worst"][0]["text"], "</script><b>\"да\" \\");
  EXPECT_FALSE(contains(page_of({name}), "<!--"));
  EXPECT_FALSE(contains(page_of({name}), "innerHTML"));
}

TEST_F(Page, NoFileFromOutsideTheRunGetsIn) {
  const std::filesystem::path outside = dir.write("run2/private.wav", "RIFF");
  dir.write("run/notes.txt", "not audio");
  std::filesystem::create_symlink(outside, dir / "run/link.wav");
  Json evaluation = {{"step", 1}};
  for (const char* file : {"../run2/private.wav", outside.c_str(), "link.wav", "notes.txt", "gone.wav", ""}) {
    evaluation["samples"].push_back({{"text", "Hi"}, {"file", file}});
  }
  dir.write("run/evaluations.jsonl", evaluation.dump() + "\n");
  const Json samples = shown()[0]["latest"]["samples"];
  ASSERT_EQ(samples.size(), 6);
  for (const Json& sample : samples) EXPECT_EQ(sample["url"], "") << sample;
}

TEST_F(Page, ALongRunGivesASmallPageWithPicturesFromStartToEnd) {
  std::string metrics;
  for (int step = 1; step <= 50'000; ++step) {
    metrics += fmt::format("{{\"step\":{},\"loss\":{},\"skipped\":true,\"r\":{}}}\n", step, 1.0 / step,
                           1 + step % 2);
    if (step % 250 == 0) draw(step);
  }
  draw(50'250);  // From before a rollback.
  dir.write("run/metrics.jsonl", metrics);
  EXPECT_LT(page_of({"run"}).size(), 100'000);
  const Json pictures = shown()[0]["pictures"];
  ASSERT_EQ(pictures.size(), kMaxPictures);
  EXPECT_EQ(pictures.front()["step"], 250);
  EXPECT_EQ(pictures.back()["step"], 50'000);
}

TEST_F(Page, EmptyLogsAndFieldsOfTheWrongTypeDoNoHarm) {
  dir.write("run/metrics.jsonl", "");
  EXPECT_TRUE(shown()[0]["latest"].is_null());
  dir.write("run/evaluations.jsonl", R"([1]
{"step":"two"}
{"step":3,"loss":"low","verdict":4,"reasons":5,"worst":{"id":1},"samples":[7,{"file":8}],"best":[]}
)");
  EXPECT_EQ(shown()[0]["latest"]["step"], 3);
}

TEST_F(Page, RunsOfTheSameNameAreToldApartByTheirPaths) {
  for (const char* name : {"a/run", "b/run", "c"})
    dir.write(std::filesystem::path(name) / "metrics.jsonl", "");
  const Json runs = shown({"a/run", "b/run", "c/"});
  EXPECT_EQ(runs[1]["name"], (dir / "b/run").string());
  EXPECT_EQ(runs[2]["name"], "c");
}

TEST_F(Page, WhatIsNotARunIsRefusedWithARemedy) {
  dir.write("corpus/metadata.csv", "");
  for (const char* name : {"corpus", "corpus/metadata.csv", "missing"}) {
    const std::string error = error_of([&] { page_of({name}); });
    EXPECT_TRUE(contains(error, (dir / name).string() + ": "));
    EXPECT_TRUE(contains(error, "tacodca train"));
  }
  EXPECT_FALSE(std::filesystem::exists(dir / "page.html"));
}

TEST(Media, FilesAreEmbeddedUntilTheBudgetIsSpent) {
  const TempDir dir;
  Embedder embedder(dir.path(), MediaType::kWav, 10);
  EXPECT_NE(embedder.url_of(dir.write("a.wav", "RIFF12")), "");
  EXPECT_EQ(embedder.url_of(dir.write("b.wav", "RIFF12")), "");
}

TEST(Media, Base64PadsEveryLength) {
  EXPECT_EQ(to_base64(""), "");
  EXPECT_EQ(to_base64("f"), "Zg==");
  EXPECT_EQ(to_base64("fo"), "Zm8=");
  EXPECT_EQ(to_base64("foo\xFF\xFE\xFD"), "Zm9v//79");
}

}  // namespace
}  // namespace tacodca::report
