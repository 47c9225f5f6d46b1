#include "models/tacotron/cbhg.h"
#include "models/tacotron2/lstm_weights.h"
#include "synth/streaming_postnet.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::model {
namespace {

TEST(Gru, MatchesLibTorchsCellWhenItsInputIsSplit) {
  constexpr int kWidth = 7;
  at::manual_seed(1);
  ops::Parameters parameters(1, at::kCPU);
  const LstmWeights gru(parameters, "gru", /*inputs=*/5, /*fed_back=*/3, kWidth, kernels::CellKind::kGru);
  gru.bias.detach().normal_();
  const Tensor input = at::randn({4, 5}), fed_back = at::randn({4, 3}), hidden = at::randn({4, kWidth});
  const Tensor expected = at::gru_cell(at::cat({input, fed_back}, 1), hidden,
                                       at::cat({gru.input, gru.recurrent.slice(1, 0, 3)}, 1),
                                       gru.recurrent.slice(1, 3), gru.bias.slice(0, 0, 3 * kWidth),
                                       at::constant_pad_nd(gru.bias.slice(0, 3 * kWidth), {2 * kWidth, 0}));
  const attention::LstmState next =
      attention::lstm_step(gru.feed(input, {}), fed_back, {hidden, hidden}, gru.recurrent_gates(), {});
  EXPECT_TRUE(testing::close(next.hidden, expected));
}

TEST(MaxPool, MatchesLibTorchsOnEachUtteranceAlone) {
  at::manual_seed(1);
  const ops::Ragged ragged = testing::ragged({9, 1, 2, 14});
  const Tensor input = at::randn({ragged.rows(), 6}).requires_grad_();
  std::vector<Tensor> alone(4);
  for (int i = 0; i < 4; ++i) alone[i] = at::max_pool1d(ragged.slice(input, i).t(), 2, 1, 1).t().slice(0, 1);
  const Tensor expected = at::cat(alone), actual = max_pool(input, ragged), upstream = at::randn_like(actual);
  EXPECT_TRUE(at::equal(actual, expected));
  EXPECT_TRUE(testing::close(torch::autograd::grad({actual}, {input}, {upstream})[0],
                             torch::autograd::grad({expected}, {input}, {upstream})[0]));
}

TEST(StreamingPostnet, GivesTheWholeUtterancesResultHoweverTheFramesArrive) {
  constexpr int kFrames = 300;
  for (const char* architecture : {"model.architecture=tacotron2", "model.architecture=tacotron"}) {
    const Voice voice = testing::tiny_voice({architecture});
    const synth::Generator generator(voice);
    const audio::Spectrogram frames = testing::random_examples({{1, kFrames}})[0].mel;
    const auto streamed = [&](int portion) {
      synth::StreamingPostnet postnet(generator);
      std::vector<float> values;
      for (int first = 0; first < kFrames; first += portion) {
        postnet.add(frames.slice(first, first + portion).values);
        std::ranges::copy(postnet.take(first + portion == kFrames).values, std::back_inserter(values));
      }
      return at::tensor(values);
    };
    const Tensor whole =
        voice.model.postnet(at::tensor(frames.values).view({kFrames, -1}), testing::ragged({kFrames}),
                            voice.model.make_pass({}, false, {}));
    EXPECT_TRUE(testing::close(streamed(kFrames),
                               at::tensor(voice.model.to_spectrogram(whole.detach()).values), 1e-3))
        << architecture;
    for (const int portion : {1, 25, 100})
      EXPECT_TRUE(testing::close(streamed(portion), streamed(kFrames), 1e-5)) << architecture << portion;
  }
}

}  // namespace
}  // namespace tacodca::model
