#include "models/vocoders/discriminator.h"

#include <gtest/gtest.h>

#include "tests/audio/signals.h"
#include "tests/support/tensors.h"

namespace tacodca::model {
namespace {

TEST(Discriminator, LearnsToTellNoiseFromAVoiceAndThenPullsTheNoiseAway) {
  const Discriminator judge(22050, /*seed=*/1, at::kCPU);
  const Tensor recording =
      at::tensor(testing::with_hiss(testing::voice(0.5, -20, 22050), -60).samples).unsqueeze(0);
  const Tensor sound = at::tensor(testing::hiss(0.5, -20, 22050).samples).unsqueeze(0);
  const std::vector<Tensor> weights = ops::tensors_of(judge.parameters().weights());
  const auto first = judge(sound, recording).discriminator.item<double>();
  for (int step = 0; step < 40; ++step) {
    const auto gradients = torch::autograd::grad({judge(sound, recording).discriminator}, weights);
    const at::NoGradGuard no_grad;
    for (std::size_t index = 0; index < weights.size(); ++index) weights[index].sub_(gradients[index], 0.03);
  }
  const AdversarialLosses losses = judge(sound.requires_grad_(), recording);
  EXPECT_LT(losses.discriminator.item<double>(), first / 3);
  EXPECT_LT(judge(recording, recording).generator.item<double>(), losses.generator.item<double>() / 3);
  const Tensor pull = torch::autograd::grad({losses.generator}, {sound})[0];
  EXPECT_LT(judge(sound - 0.01 * pull / pull.norm(), recording).generator.item<double>(),
            losses.generator.item<double>());
}

TEST(Discriminator, JudgesSilenceAndVeryShortSoundsAtEveryRate) {
  for (const int rate : {8000, 22050, 48000}) {
    const AdversarialLosses losses =
        Discriminator(rate, 1, at::kCPU)(at::zeros({2, 100}), at::zeros({2, 100}));
    EXPECT_TRUE(testing::finite(losses.discriminator + losses.generator)) << rate;
  }
}

}  // namespace
}  // namespace tacodca::model
