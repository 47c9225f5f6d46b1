#include "data/forced_aligner.h"

#include <gtest/gtest.h>

#include "audio/gaussians.h"
#include "audio/stretch.h"
#include "data/loader.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::data {
namespace {

constexpr int kHop = 256;

/// Words of the letters a to e, each a tone of its own, with a silent h here and there and pauses that only a
/// space marks. Adds the token of each frame to `truth`.
std::string write_tones(const corpus::TestCorpus& corpus, const std::string& id, std::vector<int>& truth) {
  std::mt19937 random(io::hash_bytes(id));
  std::uniform_real_distribution<float> noise(-0.002F, 0.002F);
  audio::Wave wave{22050, {}};
  std::string text;
  const auto say = [&](char letter, std::size_t frames, double hertz) {
    truth.insert(truth.end(), frames, static_cast<int>(text.size()));
    text += letter;
    for (std::size_t at = 0; at < frames * kHop; ++at) {
      const double turns = 2 * std::numbers::pi * static_cast<double>(at) / wave.sample_rate;
      wave.samples.push_back(0.3F * static_cast<float>(std::sin(hertz * turns)) + noise(random));
    }
  };
  for (int word = 0, tone = 0; word < 4; ++word) {
    if (word > 0) say(' ', random() % 3 == 0 ? 30 : 0, 0);
    for (int letter = 0; letter < 3; ++letter) {
      tone = static_cast<int>((tone + 1 + random() % 4) % 5);
      say(static_cast<char>('a' + tone), 5 + random() % 12, 300 << tone);
      if (letter < 2 && random() % 4 == 0) say('h', 0, 0);
    }
  }
  corpus.write("wavs/" + id + ".wav", wave);
  return id + "|" + text + "\n";
}

class ForcedAlignment : public ::testing::Test {
 protected:
  ForcedAlignment() {
    std::string metadata;
    for (int clip = 0; clip < 40; ++clip) {
      const std::string id = "c" + std::to_string(clip);
      metadata += write_tones(corpus, id, truth[id]);
    }
    corpus.write("metadata.csv", metadata);
    dataset = corpus.check({"audio.trim=false", "data.held_out=8", "text.language=und"}).dataset;
  }

  corpus::TestCorpus corpus;
  std::map<std::string, std::vector<int>> truth;
  Dataset dataset;
};

TEST_F(ForcedAlignment, FindsTheKnownTimesOfClipsThatItNeverSaw) {
  const ForcedAligner aligner(dataset);
  double right = 0;
  double frames = 0;
  for (const Utterance& clip : dataset.held_out) {
    Example example = load_example(dataset, clip, 0);
    aligner.label(example, aligner.align(example));
    const std::vector<std::int32_t>& spoken = example.spoken_tokens;
    const std::vector<int>& known = truth[clip.id];
    for (std::size_t frame = 0; frame < known.size(); ++frame, ++frames)
      right += spoken[frame] == known[frame] ? 1 : 0;
  }
  EXPECT_GT(right / frames, 0.8);
}

TEST_F(ForcedAlignment, AnyTextAndSoundGetAPathInOrder) {
  const ForcedAligner aligner(dataset);
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Example example{.mel = audio::Spectrogram(static_cast<int>(1 + random() % 40), 80)};
    for (float& value : example.mel.values) value = -static_cast<float>(random() % (1 + trial % 12));
    example.tokens.resize(1 + random() % 40);
    for (std::int32_t& token : example.tokens)
      token = static_cast<std::int32_t>(1 + random() % (dataset.frontend.symbols().size() - 1));
    aligner.label(example, aligner.align(example));
    const std::vector<std::int32_t>& spoken = example.spoken_tokens;
    ASSERT_EQ(std::ssize(spoken), example.mel.frames);
    EXPECT_TRUE(std::ranges::is_sorted(spoken));
    EXPECT_TRUE(spoken.front() >= 0 && spoken.back() < std::ssize(example.tokens));
  }
}

TEST_F(ForcedAlignment, OnePathLabelsAClipAtAnyTempo) {
  const ForcedAligner aligner(dataset);
  Example plain = load_example(dataset, dataset.train.at(0), 0);
  Example fast = plain;
  const ForcedAligner::Path path = aligner.align(plain);
  fast.mel = audio::Stretcher(2)(fast.mel);
  aligner.label(plain, path);
  aligner.label(fast, path, /*with_states=*/true);
  ASSERT_EQ(std::ssize(fast.spoken_tokens), fast.mel.frames);
  ASSERT_EQ(std::ssize(fast.phone_states), fast.mel.frames);
  for (int frame = 1; frame < fast.mel.frames; ++frame) {
    EXPECT_GE(fast.spoken_tokens[frame], plain.spoken_tokens[2 * frame - 1]) << frame;
    EXPECT_LE(fast.spoken_tokens[frame], plain.spoken_tokens[2 * frame]) << frame;
  }
}

TEST_F(ForcedAlignment, TheShareOfForcedClipsFadesToNone) {
  Loader loader(dataset, {.steps = 20, .gradual = {{0, 3, 32}}, .attention_forcing = 0.8}, 1);
  const auto forced = [&](int first_step) {
    double count = 0;
    for (int step = first_step; step < first_step + 4; ++step)
      count += static_cast<double>(std::ranges::count_if(loader.batch(step), &Example::forces_attention));
    return count / (4 * 32);
  };
  EXPECT_NEAR(forced(0), 0.74, 0.12);
  EXPECT_NEAR(forced(16), 0.1, 0.08);
}

TEST_F(ForcedAlignment, OnlyTheLastFifthOfTheStepsHasPhoneStates) {
  Loader loader(dataset, {.steps = 20, .gradual = {{0, 3, 2}}, .phone_loss = 1}, 1);
  EXPECT_FALSE(loader.batch(15).front().classifier);
  const Example example = loader.batch(16).front();
  EXPECT_EQ(std::ssize(example.phone_states), example.mel.frames);
  EXPECT_FALSE(example.forces_attention);
}

TEST(ForcedAligner, ALargeAlphabetGetsAClassifierOfLimitedSize) {
  const corpus::TestCorpus corpus;
  std::mt19937 random(1);
  std::string metadata;
  for (int clip = 0; clip < 40; ++clip) {
    corpus.write("wavs/c" + std::to_string(clip) + ".wav", corpus::babble(clip, 2.5));
    metadata += "c" + std::to_string(clip) + "|";
    for (int token = 0; token < 90; ++token) metadata += "p" + std::to_string(random() % 200) + " ";
    metadata += "\n";
  }
  corpus.write("metadata.csv", metadata);
  const Dataset dataset = corpus.check({"text.input=phones", "text.phone_split=spaces"}).dataset;
  Example example = load_example(dataset, dataset.train.at(0), 0);
  const ForcedAligner aligner(dataset);
  aligner.label(example, aligner.align(example), /*with_states=*/true);
  EXPECT_LE(example.classifier->size() / (audio::kCepstralFeatures + 1), ForcedAligner::kMaxPairs + 402);
}

}  // namespace
}  // namespace tacodca::data
