#include "eval/time_warp.h"

#include <random>

namespace tacodca::eval {
namespace {

constexpr int kWarpBands = 40;

/// Each sound is a spectrum of its own, held for `frames`; sound 0 is silence. `tilt` stands for a
/// microphone.
audio::Spectrogram mel_of_sounds(const std::vector<int>& sounds, int frames, float tilt = 0) {
  audio::Spectrogram mel(static_cast<int>(sounds.size()) * frames, kWarpBands);
  for (int frame = 0; frame < mel.frames; ++frame) {
    const int sound = sounds[frame / frames];
    for (int band = 0; band < kWarpBands; ++band) {
      const double shape = std::cos(0.05 * band * (1 + sound % 7) + sound);
      mel.frame(frame)[band] = static_cast<float>(sound == 0 ? -11 : shape + tilt * band / kWarpBands);
    }
  }
  return mel;
}

/// It ends in silence, as a sentence does. Without any, the faintest sounds would be taken for it.
std::vector<int> random_sounds(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> sounds{1};
  while (sounds.size() < 30) sounds.push_back(1 + static_cast<int>((sounds.back() + random() % 19) % 20));
  sounds.resize(33);
  return sounds;
}

TEST(TimeWarp, FindsTheSameSoundsThroughAnotherPaceChannelAndPausesAndDoubtsOthers) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const std::vector<int> sounds = random_sounds(seed);
    std::vector<int> paused = sounds;
    paused.insert(paused.begin() + 15, 5, 0);
    const audio::Spectrogram recording = mel_of_sounds(paused, 7, 2);
    const TimeWarp warp = time_warp(recording, mel_of_sounds(sounds, 5), {});
    EXPECT_LT(warp.suspicion, -0.8) << seed;
    for (int sound = 0; sound < std::ssize(paused); ++sound) {
      const int found = warp.reading_frames[7 * sound + 3];
      if (paused[sound] == 0) {
        EXPECT_EQ(found, TimeWarp::kQuiet);
      } else {
        EXPECT_EQ(found / 5, sound < 15 ? sound : sound - 5) << seed;
      }
    }
    EXPECT_GT(time_warp(recording, mel_of_sounds(random_sounds(seed + 100), 5), {}).suspicion, -0.4) << seed;
  }
}

TEST(TimeWarp, SilenceOneFrameAndNanAreDoubtedOnEitherSide) {
  const audio::Spectrogram speech = mel_of_sounds(random_sounds(1), 5);
  audio::Spectrogram broken = speech;
  std::ranges::fill(broken.values, NAN);
  for (const audio::Spectrogram& odd : {mel_of_sounds({0}, 100), mel_of_sounds({1}, 1), broken}) {
    EXPECT_GT(time_warp(odd, speech, {}).suspicion, -0.2);
    EXPECT_GT(time_warp(speech, odd, {}).suspicion, -0.2);
  }
}

}  // namespace
}  // namespace tacodca::eval
