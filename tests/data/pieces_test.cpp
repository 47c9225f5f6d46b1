#include "data/pieces.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/audio/signals.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::data {
namespace {

/// Clips of six words whose letters are tones, with no punctuation. Each has a second of room tone at both
/// ends, a pause of 0.3 s after its second word, and one of 1.5 s after its fourth.
class Pieces : public ::testing::Test {
 protected:
  static constexpr double kLetterSeconds = 0.1;

  Pieces() {
    using namespace tacodca::testing;
    std::mt19937 random(1);
    std::string metadata;
    for (int clip = 0; clip < 16; ++clip) {
      audio::Wave wave = silence(1, 22050);
      std::string text;
      for (unsigned word = 0, letter = 0; word < 6; ++word) {
        for (int count = 0; count < 3; ++count) {
          letter = (letter + 1 + random() % 4) % 5;
          text += static_cast<char>('A' + letter);
          wave = joined({wave, tone(300 << letter, kLetterSeconds, -15, 22050)});
        }
        text += ' ';
        wave = joined({wave, silence(std::array{0.0, 0.3, 0.0, 1.5, 0.0, 1.0}[word], 22050)});
      }
      corpus.write(fmt::format("wavs/c{}.wav", clip), with_hiss(wave, -45, clip));
      metadata += fmt::format("c{}|{}\n", clip, text);
    }
    corpus.write("metadata.csv", metadata);
  }

  Dataset trimmed(corpus::Strings overrides, int threads = 1) const {
    overrides.insert(overrides.end(), {"audio.trim=false", "text.language=und",
                                       R"(text.symbols=["a","b","c","d","e"," ",",","."])"});
    Dataset dataset = corpus.check(overrides).dataset;
    trim_to_words(dataset, corpus.recipe(overrides), threads);
    return dataset;
  }

  static std::string spelled(const Dataset& dataset, const Utterance& piece) {
    std::string text;
    for (const std::int32_t token : piece.tokens) text += dataset.frontend.symbols().names()[token];
    return text;
  }

  corpus::TestCorpus corpus;
};

TEST_F(Pieces, RoomToneAndLongPausesGoAndTheOtherPausesAreMarked) {
  const Dataset whole = trimmed({});
  const Dataset cut = trimmed({"audio.trim_to_words=true"});
  ASSERT_EQ(cut.train.size(), 2 * whole.train.size());
  EXPECT_EQ(cut.held_out.size(), 2 * whole.held_out.size());
  for (std::size_t clip = 0; clip < whole.train.size(); ++clip) {
    const std::string& text = whole.train[clip].text;
    const Utterance& first = cut.train[2 * clip];
    const Utterance& second = cut.train[2 * clip + 1];
    EXPECT_EQ(spelled(cut, first), text.substr(0, 7) + ',' + text.substr(7, 8) + '.');
    EXPECT_EQ(spelled(cut, second), text.substr(16) + '.');
    EXPECT_EQ(first.text, spelled(cut, first));
    // Each keeps 0.09 s beside its words.
    EXPECT_NEAR(first.first_frame * 256.0 / 22050, 1 - 0.09, 0.04);
    EXPECT_NEAR(first.frames * 256.0 / 22050, 12 * kLetterSeconds + 0.3 + 0.18, 0.08);
    EXPECT_NEAR(second.frames * 256.0 / 22050, 6 * kLetterSeconds + 0.18, 0.08);
    EXPECT_EQ(cut.mel(second).frames, second.frames);
    EXPECT_EQ(cut.samples(second).size(), second.frames * 256);
  }
}

TEST_F(Pieces, TheyDoNotDependOnTheThreads) {
  const Dataset one = trimmed({"audio.trim_to_words=true"}, 1);
  const Dataset three = trimmed({"audio.trim_to_words=true"}, 3);
  EXPECT_EQ(corpus::ids_of(one.train), corpus::ids_of(three.train));
  EXPECT_EQ(one.mel_mean, three.mel_mean);
}

}  // namespace
}  // namespace tacodca::data
