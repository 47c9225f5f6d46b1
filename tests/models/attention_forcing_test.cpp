#include "models/tacotron2/attention_forcing.h"

#include "audio/gaussians.h"
#include "models/tacotron2/loss.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::model {
namespace {

/// Two clips of five frames, of which the second forces attention.
std::vector<data::Example> aligned_examples() {
  return {{.spoken_tokens = {0, 0, 1, 2, 2}}, {.spoken_tokens = {0, 1, 1, 1, 3}, .forces_attention = true}};
}

TEST(AttentionForcing, AForcedContextIsTheMeanOverItsFramesAndOthersStay) {
  ops::Ragged text;
  text.append(3);
  text.append(4);
  const ops::StepLayout layout(std::vector<std::int64_t>{3, 3});
  const Tensor contexts = force_contexts(at::full({6, 1}, -1.0F), at::arange(7, at::kFloat).unsqueeze(1),
                                         text, layout, 2, aligned_examples());
  const std::array expected{3.5F, 4.0F, 6.0F};
  for (int step = 0; step < 3; ++step) {
    EXPECT_EQ(contexts[layout.row(0, step)].item<float>(), -1);
    EXPECT_EQ(contexts[layout.row(1, step)].item<float>(), expected[step]);
  }
}

TEST(AttentionForcing, WeightOnAnyTokenOfTheStepCostsNothing) {
  Decoded decoded{.r = 2, .layout = ops::StepLayout(std::vector<std::int64_t>{3, 3})};
  decoded.alignments = at::zeros({6, 4});
  decoded.alignments.select(1, 1).fill_(1);
  const Tensor distances = distance_from_spoken(decoded, aligned_examples()).expm1();
  const std::array<std::array<float, 3>, 2> expected{{{1, 0, 1}, {0, 0, 2}}};
  for (int clip = 0; clip < 2; ++clip) {
    for (int step = 0; step < 3; ++step)
      EXPECT_NEAR(distances[decoded.layout.row(clip, step)].item<float>(), expected[clip][step], 1e-5);
  }
}

TEST(AttentionForcing, NoWeightAtAllCostsMoreThanWeightNearby) {
  Decoded decoded{.r = 2, .layout = ops::StepLayout(std::vector<std::int64_t>{3, 3})};
  decoded.alignments = at::zeros({6, 4});
  EXPECT_GT(distance_from_spoken(decoded, aligned_examples()).min().item<float>(), std::log1p(10));
}

TEST(PhoneLoss, HearsTheFeaturesThatTheAlignerHears) {
  std::vector<data::Example> batch = testing::random_examples({{2, 7}, {2, 1}});
  std::vector<float> weights(std::size_t{2} * (audio::kCepstralFeatures + 1));
  for (std::size_t at = 0; at < weights.size(); ++at) weights[at] = std::sin(static_cast<float>(at * at));
  ops::Ragged speech;
  std::vector<Tensor> mels;
  double expected = 0;
  for (data::Example& example : batch) {
    example.classifier = std::make_shared<const std::vector<float>>(weights);
    const std::vector<float> scores =
        audio::score_frames(audio::cepstral_features(example.mel, 0, example.mel.frames), weights);
    for (int frame = 0; frame < example.mel.frames; ++frame) {
      const int state = example.phone_states.emplace_back(frame % 2);
      expected += std::log1p(std::exp(scores[2 * frame + 1 - state] - scores[2 * frame + state]));
    }
    speech.append(example.mel.frames);
    mels.push_back(at::tensor(example.mel.values).view({-1, 80}));
  }
  EXPECT_NEAR(phone_error(at::cat(mels), speech, batch).item<double>(), expected, 1e-4);
}

}  // namespace
}  // namespace tacodca::model
