#include <fstream>
#include <future>

#include "audio/loudness.h"
#include "audio/mel.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::data {
namespace {

namespace fs = std::filesystem;
using namespace tacodca::corpus;

std::vector<fs::path> cache_entries(const TestCorpus& corpus) {
  std::vector<fs::path> entries;
  for (const auto& entry : fs::recursive_directory_iterator(corpus.path("../cache/clips"))) {
    if (entry.is_regular_file()) entries.push_back(entry);
  }
  return entries;
}

std::vector<float> all_mels(const CheckResult& result) {
  std::vector<float> values;
  for (const Utterance& utterance : all_utterances(result)) {
    const audio::Spectrogram mel = result.dataset.mel(utterance);
    EXPECT_EQ(mel.frames, utterance.frames);
    values.insert(values.end(), mel.values.begin(), mel.values.end());
  }
  return values;
}

TEST(Cache, KeepsThePitchBesideTheMelOnlyForAVoiceThatLearnsIt) {
  const TestCorpus corpus;
  corpus.add_rows(3);
  const auto first_mel = [](const CheckResult& result) {
    return result.dataset.mel(all_utterances(result)[0]);
  };
  const audio::Spectrogram plain = first_mel(corpus.check());
  EXPECT_TRUE(plain.pitch.empty());
  const audio::Spectrogram computed = first_mel(corpus.check({"model.pitch=true"}));
  EXPECT_EQ(computed.values, plain.values);
  EXPECT_EQ(std::ssize(computed.pitch), computed.frames);
  const CheckResult again = corpus.check({"model.pitch=true"});
  EXPECT_EQ(again.features_reused, 3);
  EXPECT_EQ(first_mel(again).pitch, computed.pitch);
}

TEST(Cache, RedoesExactlyWhatChanged) {
  const TestCorpus corpus;
  const Strings rows = corpus.add_rows(3);
  const CheckResult first = corpus.check();
  EXPECT_EQ(first.features_computed, 3);
  const CheckResult again = corpus.check();
  EXPECT_EQ(again.features_computed, 0);
  EXPECT_EQ(again.features_reused, 3);
  const std::vector<float> mels = all_mels(first);
  EXPECT_EQ(all_mels(again), mels);

  corpus.write("metadata.csv", "c0|Edited.\n" + rows[1] + rows[2]);
  const CheckResult new_text = corpus.check();
  EXPECT_EQ(new_text.features_computed, 0);
  EXPECT_EQ(all_utterances(new_text)[0].text, "edited.");

  const auto written = fs::last_write_time(corpus.path("wavs/c1.wav"));
  corpus.write("wavs/c1.wav", babble(77, 0.2));
  fs::last_write_time(corpus.path("wavs/c1.wav"), written);
  const CheckResult new_clip = corpus.check();
  EXPECT_EQ(new_clip.features_computed, 1);
  EXPECT_NE(all_mels(new_clip), mels);

  for (const char* setting :
       {"audio.hop_size=128", "audio.preset=hifigan", "audio.trim_db=30", "audio.loudness_lufs=-20"}) {
    EXPECT_EQ(corpus.check({setting}).features_computed, 3) << setting;
  }
  EXPECT_EQ(corpus.check({"train.seed=9", "data.max_seconds=5"}).features_computed, 0);
}

TEST(Cache, HoldsTheMelOfTheCleanedSamples) {
  const TestCorpus corpus;
  corpus.write("a1.wav", with_silence(babble(1, 0.8, 44100), 0, 1));
  corpus.write("metadata.csv", "a1|Go.\n");
  const CheckResult result = corpus.check({"audio.loudness_lufs=-30"});
  const Utterance& clip = result.dataset.train.at(0);
  const audio::Wave cleaned{22050, result.dataset.samples(clip)};
  EXPECT_NEAR(clip.seconds, 1.8, 1e-9);
  EXPECT_NEAR(cleaned.seconds(), 0.85, 0.03);
  EXPECT_NEAR(audio::loudness_lufs(cleaned), -30, 0.1);
  EXPECT_EQ(result.dataset.mel(clip).values, audio::MelExtractor({})(cleaned.samples).values);
}

TEST(Cache, DamagedEntriesAreRedone) {
  const TestCorpus corpus;
  corpus.add_rows(5);
  const std::vector<float> mels = all_mels(corpus.check());
  const std::vector<fs::path> entries = cache_entries(corpus);
  ASSERT_EQ(entries.size(), 5);
  fs::resize_file(entries[0], 0);
  fs::resize_file(entries[1], 500);
  std::fstream(entries[2], std::ios::in | std::ios::out).seekp(1000) << "flip";
  fs::copy_file(entries[4], entries[3], fs::copy_options::overwrite_existing);
  const CheckResult result = corpus.check();
  EXPECT_EQ(result.features_computed, 4);
  EXPECT_EQ(all_mels(result), mels);
}

TEST(Cache, MayBeClearedDuringTrainingUnlessTheAudioChangesToo) {
  const TestCorpus corpus;
  corpus.add_rows(2);
  const CheckResult result = corpus.check();
  const std::vector<float> mels = all_mels(result);
  fs::remove_all(corpus.path("../cache"));
  EXPECT_EQ(all_mels(result), mels);
  fs::remove_all(corpus.path("../cache"));
  corpus.add_clips({"wavs/c0.wav"});
  EXPECT_TRUE(contains(error_of([&] { all_mels(result); }), "c0.wav: was changed"));
}

TEST(Cache, ACheckAloneStoresNoMels) {
  const TestCorpus corpus;
  corpus.add_rows(2);
  EXPECT_EQ(corpus.check({}, {.features = false}).features_computed, 2);
  for (const fs::path& entry : cache_entries(corpus)) EXPECT_LT(fs::file_size(entry), 200);
  EXPECT_EQ(corpus.check({}, {.features = false}).features_computed, 0);
  EXPECT_EQ(corpus.check().features_computed, 2);
  EXPECT_EQ(corpus.check({}, {.features = false}).features_computed, 0);
}

TEST(Cache, ThatCannotBeWrittenStopsOnlyTraining) {
  const TestCorpus corpus;
  corpus.add_rows(2);
  corpus.write("../cache", "a file in the folder's place");
  EXPECT_EQ(corpus.check({}, {.features = false}).utterances(), 2);
  EXPECT_TRUE(contains(corpus.refusal(), "data.cache_dir"));
}

TEST(Cache, CanBeFilledByTwoChecksAtOnce) {
  const TestCorpus corpus;
  corpus.add_rows(30);
  auto other = std::async(std::launch::async, [&] { return all_mels(corpus.check({}, {.threads = 2})); });
  const std::vector<float> mels = all_mels(corpus.check({}, {.threads = 2}));
  EXPECT_EQ(other.get(), mels);
  EXPECT_EQ(cache_entries(corpus).size(), 30);
}

TEST(MelStatistics, CoverTheTrainingClipsWhateverTheThreads) {
  const TestCorpus corpus;
  corpus.add_rows(140);
  const Dataset dataset = corpus.check({"data.held_out=8"}).dataset;
  const Dataset threaded = corpus.check({"data.held_out=8"}, {.threads = 4}).dataset;
  EXPECT_EQ(dataset.mel_mean, threaded.mel_mean);
  EXPECT_EQ(dataset.mel_deviation, threaded.mel_deviation);

  constexpr int kBand = 4;
  double sum = 0;
  double squares = 0;
  double frames = 0;
  for (const Utterance& clip : dataset.train) {
    const audio::Spectrogram mel = dataset.mel(clip);
    for (int frame = 0; frame < mel.frames; ++frame, ++frames) {
      const double normalized =
          (mel.frame(frame)[kBand] - dataset.mel_mean[kBand]) / dataset.mel_deviation[kBand];
      sum += normalized;
      squares += normalized * normalized;
    }
  }
  EXPECT_NEAR(sum / frames, 0, 1e-5);
  EXPECT_NEAR(squares / frames, 1, 1e-5);
}

}  // namespace
}  // namespace tacodca::data
