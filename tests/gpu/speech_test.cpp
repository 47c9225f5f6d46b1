#include "models/tacotron2/autoregressive.h"
#include "synth/generate.h"
#include "tests/gpu/on_gpu.h"
#include "tests/support/error_of.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::synth {
namespace {

using testing::SimulatedGpu;

class GpuSpeech : public testing::OnGpu {
 protected:
  model::Voice voice_with(const std::string& option) const {
    return testing::tiny_voice(
        {"model.encoder_dim=8", "model.attention_rnn_dim=8", "model.decoder_rnn_dim=10", "model.prenet_dim=6",
         "model.attention_dim=6", "model.static_filters=2", "model.dynamic_filters=2", option},
        device);
  }

  /// Three texts that end at different steps: the longest slides its window, and the shortest stalls.
  Tensor speak(const std::string& option, bool use_graphs = true) {
    const model::Voice voice = voice_with(option);
    ::testing::internal::CaptureStderr();
    const auto generated = Generator(voice, {"fp32", 4, /*band_tokens=*/24}, {.cuda_graphs = use_graphs})(
        testing::random_examples({{3, 0}, {40, 0}, {17, 0}}));
    messages = ::testing::internal::GetCapturedStderr();
    std::vector<Tensor> mels;
    mels.reserve(generated.size());
    for (const Generated& each : generated) mels.push_back(at::tensor(each.mel.values));
    return at::cat(mels);
  }

  /// The frames and alignments of `steps` steps over a text of one token, and one of nine.
  Tensor run_free(const std::string& option, int steps, int move_on_at = -1) {
    const at::NoGradGuard no_grad;
    const model::Voice voice = voice_with(option);
    const std::vector<data::Example> batch = testing::random_examples({{1, 0}, {9, 0}});
    const ops::Pass pass = voice.model.make_pass(batch, /*training=*/false, {});
    const model::EncodedText encoded = voice.model.encode(batch, pass);
    const model::PackedDecoder decoder(voice.model.decoder(), 3, {.device = device});
    model::AutoregressiveDecoder run(decoder, model::AttentionWindow(encoded.values, encoded.text, 256),
                                     pass);
    if (!device.is_cpu() && !device.is_cuda()) SimulatedGpu::get().stalls.clear();
    std::vector<Tensor> results;
    for (int step = 0; step < steps; ++step) {
      if (step == move_on_at) run.move_on(1);
      const model::AutoregressiveDecoder::Step next = run.advance();
      results.push_back(at::cat({next.frames, next.alignments}, 1));
    }
    return at::cat(results);
  }

  std::string messages;
};
INSTANTIATE_TEST_SUITE_P(Gpu, GpuSpeech, testing::kGpus, testing::gpu_name);

TEST_P(GpuSpeech, MatchesTheCpus) {
  for (const char* option : {"model.prenet_bias=true", "model.attention=location", "model.attention=gmm",
                             "model.architecture=tacotron"}) {
    const Tensor expected = on_cpu([&] { return speak(option); });
    EXPECT_TRUE(testing::close(speak(option), expected, 1e-4)) << option;
    EXPECT_EQ(messages, "") << option;
  }
}

TEST_P(GpuSpeech, GraphsChangeNothing) {
  EXPECT_TRUE(at::equal(speak("model.attention=dca"), speak("model.attention=dca", /*use_graphs=*/false)));
}

TEST_P(GpuSpeech, DropoutBeginsAtTheStepWhereAttentionStalls) {
  const auto run = [&] { return run_free("model.prenet_dropout_in_synthesis=false", 40); };
  EXPECT_TRUE(testing::close(run(), on_cpu(run), 1e-4));
}

TEST_P(GpuSpeech, AttentionIsMovedOnInTheMiddleOfAChunk) {
  for (const char* option : {"model.attention=dca", "model.attention=location", "model.attention=gmm"}) {
    const auto run = [&] { return run_free(option, 5, /*move_on_at=*/2); };
    EXPECT_TRUE(testing::close(run(), on_cpu(run), 1e-4)) << option;
    EXPECT_FALSE(at::equal(run(), run_free(option, 5))) << option;
  }
}

TEST_P(GpuSpeech, TheHostWaitsOnceForSixteenSteps) {
  if (device.is_cuda()) GTEST_SKIP() << "only the simulated GPU counts waits";
  run_free("model.attention=dca", 16);
  EXPECT_EQ(SimulatedGpu::get().stalls.size(), 1);
}

TEST_P(GpuSpeech, AFaultyKernelIsCaughtAndTheReferenceSpeaks) {
  if (device.is_cuda()) GTEST_SKIP() << "only the simulated GPU can be broken";
  const Tensor expected = on_cpu([&] { return speak("model.attention=dca"); });
  SimulatedGpu::get().skips_decoder_layers = true;
  const Tensor spoken = speak("model.attention=dca");
  SimulatedGpu::get().skips_decoder_layers = false;
  EXPECT_TRUE(testing::contains(messages, "differs from the reference"));
  EXPECT_TRUE(testing::close(spoken, expected, 1e-4));
}

}  // namespace
}  // namespace tacodca::synth
