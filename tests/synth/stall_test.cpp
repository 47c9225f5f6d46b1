#include "synth/generate.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::synth {
namespace {

/// Its attention never moves by itself, and its stop token never fires. Every frame has one `level`.
model::Voice stuck_voice(const std::string& attention, float level) {
  model::Voice voice = testing::tiny_voice({"model.attention=" + attention, "model.prior_alpha=1e-9",
                                            "model.prior_beta=1000", "model.postnet_layers=0"});
  voice.frames_per_token = 12;
  if (attention == "gmm") {
    testing::tensor_named(voice, "attention.gmm_output").zero_();
    testing::tensor_named(voice, "attention.gmm_output_bias")[1].fill_(-30);  // No advance,
    testing::tensor_named(voice, "attention.gmm_output_bias")[2].fill_(0);    // and narrow.
  }
  testing::tensor_named(voice, "projection.weight").zero_();
  testing::tensor_named(voice, "projection.bias").fill_(level);
  return voice;
}

double seconds_of(const Generated& spoken) {
  return spoken.mel.frames / audio::MelSettings().frames_per_second();
}

TEST(Stalling, ASentenceThatStallsIsMovedOnThroughEveryTokenAndEnds) {
  for (const char* attention : {"dca", "gmm"}) {
    const model::Voice voice = stuck_voice(attention, -2);
    const Generated spoken = Generator(voice)(testing::random_examples({{20, 0}, {5, 0}})).front();
    EXPECT_TRUE(spoken.stopped) << attention;
    EXPECT_TRUE(spoken.stalled) << attention;
    EXPECT_EQ(spoken.errors.skips + spoken.errors.repeats, 0) << attention;
    const std::vector<int>& peaks = spoken.alignment.peaks();
    for (int token = 0; token < 18; ++token) {
      const auto frames = 3 * std::ranges::count(peaks, token);
      EXPECT_TRUE(frames > 0 && frames < (token == 0 ? 95 : 30))
          << attention << ' ' << token << ' ' << frames;
    }
  }
}

TEST(Stalling, SilenceAfterTheLastWordEndsSoonAndADroneIsCutOff) {
  const auto speak = [](float level) {
    const model::Voice voice = stuck_voice("dca", level);
    return Generator(voice,
                     {.limit_frames_per_token = level < 0 ? 1000.0 : 0})(testing::random_examples({{2, 0}}))
        .front();
  };
  EXPECT_TRUE(speak(-2).stopped);
  EXPECT_FALSE(speak(-2).stopped_unaided());
  EXPECT_LT(seconds_of(speak(-2)), 0.7);
  EXPECT_FALSE(speak(0).stopped);
}

}  // namespace
}  // namespace tacodca::synth
