#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "audio/chunked_vocoder.h"
#include "audio/stretch.h"
#include "audio/wave.h"

namespace tacodca::audio {
namespace {

Spectrogram random_frames(std::mt19937& random, int frames) {
  Spectrogram mel(frames, 3);
  for (float& value : mel.values) value = static_cast<float>(random() % 1000);
  return mel;
}

template <class Take>
void in_random_portions(std::mt19937& random, const Spectrogram& mel, const Take& take) {
  for (int first = 0, end = 0; first < mel.frames; first = end) {
    end = std::min(mel.frames, first + static_cast<int>(random() % 30));
    take(mel.slice(first, end));
  }
}

TEST(Stretcher, SamplesARampAtItsRate) {
  Spectrogram ramp(5, 1);
  ramp.values = {0, 10, 20, 30, 40};
  EXPECT_EQ(Stretcher(1)(ramp).values, ramp.values);
  EXPECT_EQ(Stretcher(1.5)(ramp).values, (std::vector<float>{0, 15, 30}));
  EXPECT_EQ(Stretcher(0.5)(ramp).values, (std::vector<float>{0, 5, 10, 15, 20, 25, 30, 35, 40}));
}

TEST(Stretcher, GivesTheSameInAnyPortions) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const double rate = 0.25 + static_cast<double>(random() % 375) / 100;
    const Spectrogram mel = random_frames(random, 1 + static_cast<int>(random() % 200));
    Stretcher stretch(rate);
    Spectrogram joined;
    in_random_portions(random, mel, [&](const Spectrogram& more) { joined.append(stretch(more)); });
    EXPECT_EQ(joined.values, Stretcher(rate)(mel).values);
  }
}

TEST(ChunkedVocoder, GivesWhatOnePassDoesAndNeverSeesMuchAtOnce) {
  constexpr int kReach = 3;
  int most_seen = 0;
  const auto vocode = [&](const Spectrogram& mel) {
    most_seen = std::max(most_seen, mel.frames);
    std::vector<float> samples(2 * static_cast<std::size_t>(mel.frames));
    for (int i = 0; i < 2 * mel.frames; ++i) {
      for (int frame = std::max(0, i / 2 - kReach); frame <= std::min(mel.frames - 1, i / 2 + kReach);
           ++frame)
        samples[i] += mel.frame(frame)[i % 2];
    }
    return samples;
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const Spectrogram mel = random_frames(random, 1 + static_cast<int>(random() % 200));
    const std::vector<float> expected = vocode(mel);
    most_seen = 0;
    ChunkedVocoder chunks({vocode, 2, kReach}, 1 + trial % 20);
    std::vector<float> samples;
    in_random_portions(random, mel, [&](const Spectrogram& more) {
      std::ranges::copy(chunks.add(more), std::back_inserter(samples));
    });
    std::ranges::copy(chunks.finish(), std::back_inserter(samples));
    EXPECT_EQ(samples, expected);
    EXPECT_LE(most_seen, 2 + trial % 20 + 2 * kReach);
  }
}

TEST(Pcm, ClipsAndSilencesWhatItCannotHold) {
  EXPECT_EQ(encode_pcm(std::vector{0.5F, 9.0F, -9.0F, NAN}),
            std::string("\x00\x40\xFF\x7F\x00\x80\x00\x00", 8));
}

}  // namespace
}  // namespace tacodca::audio
