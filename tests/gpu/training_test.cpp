#include <c10/util/ScopeExit.h>

#include "io/run_layout.h"
#include "synth/vocoder.h"
#include "tasks/train.h"
#include "tests/gpu/on_gpu.h"
#include "tests/support/error_of.h"
#include "tests/support/noise_corpus.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_training.h"
#include "train/parity.h"
#include "train/preflight.h"
#include "train/step.h"

#ifdef TACODCA_CUDA
#include <c10/cuda/CUDAFunctions.h>
#endif

namespace tacodca::train {
namespace {

using tasks::TrainOptions;
using tasks::TrainResult;
using testing::contains;
using testing::SimulatedGpu;
using testing::TinyTraining;

const std::vector<std::string> kNarrow{"model.encoder_dim=8",     "model.attention_rnn_dim=8",
                                       "model.decoder_rnn_dim=8", "model.attention_dim=6",
                                       "model.static_filters=2",  "model.dynamic_filters=2"};

std::vector<std::string> narrow(std::vector<std::string> settings) {
  settings.insert(settings.begin(), kNarrow.begin(), kNarrow.end());
  return settings;
}

std::vector<data::Example> small_batch() { return testing::random_examples({{5, 9}, {11, 31}, {2, 4}}); }

class GpuTraining : public testing::OnGpu {
 protected:
  TrainResult run(const std::string& name, const std::vector<std::string>& settings,
                  TrainOptions options = {}) {
    options.folder = folder / name;
    options.resume = true;
    options.device = device.str();
    ::testing::internal::CaptureStderr();
    const auto read = c10::make_scope_exit([&] { messages = ::testing::internal::GetCapturedStderr(); });
    return tasks::train_voice(testing::noise_recipe(folder, narrow(settings)), options);
  }

  void expect_same_steps(const std::string& name, const std::string& expected_name) const {
    const auto rows = testing::json_lines(io::RunLayout{folder / name}.metrics());
    const auto expected = testing::json_lines(io::RunLayout{folder / expected_name}.metrics());
    ASSERT_EQ(rows.size(), expected.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const char* key : {"step", "r", "skipped", "frames", "loss_scale"})
        EXPECT_EQ(rows[i][key], expected[i][key]) << key;
      EXPECT_NEAR(rows[i]["loss"].get<double>(), expected[i]["loss"].get<double>(), 2e-3) << "step " << i + 1;
    }
  }

  /// Fails if `work` makes the host wait for the GPU.
  template <class Work>
  void expect_no_stall(const Work& work) {
#ifdef TACODCA_CUDA
    if (device.is_cuda()) {
      c10::cuda::warning_state().set_sync_debug_mode(c10::cuda::SyncDebugMode::L_ERROR);
      EXPECT_NO_THROW(work());
      return c10::cuda::warning_state().set_sync_debug_mode(c10::cuda::SyncDebugMode::L_DISABLED);
    }
#endif
    SimulatedGpu::get().stalls.clear();
    work();
    EXPECT_EQ(SimulatedGpu::get().stalls, std::vector<std::string>());
  }

  testing::TempDir folder;
  std::string messages;
};
INSTANTIATE_TEST_SUITE_P(Gpu, GpuTraining, testing::kGpus, testing::gpu_name);

TEST_P(GpuTraining, GradientsMatchTheCpuWithEveryOption) {
  for (const char* option :
       {"train.ddc_r=5", "model.attention=location", "model.attention=gmm", "model.architecture=tacotron",
        "train.freeze=encoder", "train.accumulate=2", "train.attention_forcing=0.5"}) {
    const auto gradients = [&](ops::Kernels path) {
      TinyTraining tiny(narrow({option, "train.guided_attention=1", "model.prenet_bias=true"}), device);
      std::vector<Tensor> all =
          gradients_on(path, amp::Precision::kFp32, tiny.state, tiny.batch(small_batch()));
      for (Tensor& gradient : all) gradient = gradient.cpu();
      return all;
    };
    const std::vector<Tensor> expected = on_cpu([&] { return gradients(ops::Kernels::kReference); });
    EXPECT_LT(relative_difference(gradients(ops::Kernels::kFused), expected), 1e-3) << option;
  }
}

TEST_P(GpuTraining, ThePostnetsStageMovesItsWeights) {
  const auto postnet_after = [&](const std::string& steps) {
    run(steps, {"train.steps=2", "train.postnet_steps=" + steps});
    return testing::tensor_named(model::load_voice(folder / steps), "postnet.convolution0.weight");
  };
  const auto moved = (postnet_after("3") - postnet_after("0")).abs().mean().item<double>();
  EXPECT_GT(moved, 2e-5);
  EXPECT_LT(moved, 1e-3);
}

TEST_P(GpuTraining, AStepNeverMakesTheHostWait) {
  for (const std::string& precision : precisions()) {
    for (const std::string optimizer : {"adam", "soap"}) {
      TinyTraining tiny(
          narrow({"train.precision=" + precision, "train.optimizer=" + optimizer, "train.guided_attention=1",
                  "train.attention_forcing=0.5", "train.accumulate=2"}),
          device);
      tiny.state.supervisor.scaler.scale = 1024;
      tiny.step(small_batch());
      tiny.state.progress.step = 10;  // In step 12 SOAP follows its covariances, and keeps its bases.
      expect_no_stall([&] {
        const QueuedStep first = begin_step(tiny.state, tiny.batch(small_batch()), {});
        const QueuedStep second = begin_step(tiny.state, tiny.batch(small_batch()), {}, &first);
        finish_step(tiny.state, first, {});
        finish_step(tiny.state, second, {});
      });
      EXPECT_EQ(tiny.state.progress.updates, 3) << precision << optimizer;
    }
  }
}

TEST_P(GpuTraining, AStepQueuedBehindAFaultChangesNothing) {
  for (const std::string optimizer : {"adam", "soap"}) {
    TinyTraining tiny(narrow({"train.optimizer=" + optimizer, "train.weight_decay=0.1"}), device);
    const Tensor before = tiny.stored_values();
    std::vector<data::Example> damaged = small_batch();
    damaged[1].mel.values[7] = NAN;
    const QueuedStep faulty = begin_step(tiny.state, tiny.batch(damaged), {});
    const QueuedStep next = begin_step(tiny.state, tiny.batch(small_batch()), {}, &faulty);
    const StepReport report = finish_step(tiny.state, faulty, {});
    EXPECT_TRUE(report.cancels_next);
    EXPECT_EQ(report.non_finite, "the forward pass of the mel targets");
    EXPECT_TRUE(at::equal(tiny.stored_values(), before)) << optimizer;
    EXPECT_FALSE(tiny.step(small_batch()).skipped());
  }
}

TEST_P(GpuTraining, ARunWithSoapFollowsTheCpus) {
  const std::vector<std::string> settings{"train.steps=6", "train.precision=fp32", "train.optimizer=soap",
                                          "train.attention_forcing=0.5"};
  on_cpu([&] { return run("cpu", settings); });
  run("gpu", settings);
  expect_same_steps("gpu", "cpu");
}

TEST_P(GpuTraining, AStepQueuedBehindAnOverflowGoesOnWithALowerScale) {
  TinyTraining tiny(narrow({"train.precision=fp16"}), device);
  tiny.state.supervisor.scaler.scale = 0x1p40;
  const QueuedStep first = begin_step(tiny.state, tiny.batch(small_batch()), {});
  const QueuedStep second = begin_step(tiny.state, tiny.batch(small_batch()), {}, &first);
  const StepReport report = finish_step(tiny.state, first, {});
  EXPECT_TRUE(report.skipped());
  EXPECT_FALSE(report.cancels_next);
  EXPECT_EQ(finish_step(tiny.state, second, {}).loss_scale, amp::LossScaler::kCeiling);
}

TEST_P(GpuTraining, ARunFollowsTheCpusAndItsCheckpointsMoveEitherWay) {
  const std::vector<std::string> settings{"train.steps=12", "train.precision=fp32",
                                          "train.gradual=[[0, 6, 2], [5, 4, 3]]"};
  const auto stop_at = [](std::int64_t last) {
    return TrainOptions{.should_stop = [=](std::int64_t step) { return step == last; }};
  };
  on_cpu([&] { return run("cpu", settings); });
  on_cpu([&] { return run("moved", settings, stop_at(2)); });
  const TrainResult result = run("moved", settings, stop_at(9));
  EXPECT_EQ(result.step, 9);
  EXPECT_EQ(result.device, device.str());
  EXPECT_TRUE(contains(messages, "precision fp32; fused kernels (CUDA graphs)"));
  on_cpu([&] { return run("moved", settings); });
  expect_same_steps("moved", "cpu");
}

TEST_P(GpuTraining, ARunTakesTheSameStepsAsTheCpusAroundAFault) {
  TrainOptions options;
  int passes = 0;
  options.adapt = [&](model::Voice& voice) {
    passes = 0;
    voice.model.parameters().weights().back().tensor.register_hook(
        [&](const Tensor& gradient) { return ++passes == 3 ? gradient * INFINITY : gradient; });
  };
  const std::vector<std::string> settings{"train.steps=6", "train.precision=fp32"};
  EXPECT_EQ(on_cpu([&] { return run("cpu", settings, options); }).skipped_steps, 1);
  EXPECT_EQ(run("gpu", settings, options).skipped_steps, 1);
  EXPECT_EQ(passes, 7) << "the step behind the fault is queued twice";
  expect_same_steps("gpu", "cpu");
}

TEST_P(GpuTraining, TheVocoderLearnsAndSpeaksAsOnTheCpu) {
  const std::vector<std::string> settings{"train.steps=1", "train.precision=fp32", "vocoder.steps=4"};
  on_cpu([&] { return run("cpu", settings); });
  run("gpu", settings);
  const auto steps_of = [&](const char* name) {
    return testing::json_lines(io::RunLayout{folder / name}.vocoder().metrics());
  };
  const auto steps = steps_of("gpu"), expected = steps_of("cpu");
  ASSERT_EQ(steps.size(), 4);
  for (std::size_t i = 0; i < steps.size(); ++i)
    EXPECT_NEAR(steps[i]["loss"].get<double>() / expected.at(i)["loss"].get<double>(), 1, 0.01) << i;

  audio::Spectrogram mel(12, 80);
  std::ranges::fill(mel.values, -4.0F);
  const auto speak = [&] {
    return at::tensor((*synth::load_vocoder({}, folder / "cpu", device.str()))(mel));
  };
  EXPECT_TRUE(testing::close(speak(), on_cpu(speak), 1e-2));
}

TEST_P(GpuTraining, AFaultyKernelIsCaughtOnTheFirstBatch) {
  if (device.is_cuda()) GTEST_SKIP() << "only the simulated GPU can be broken";
  // A width of its own, because graphs that another test captured would still hold the sound kernel.
  const std::vector<std::string> settings{"train.steps=3", "train.precision=fp32",
                                          "model.attention_rnn_dim=10"};
  on_cpu([&] { return run("cpu", settings); });
  SimulatedGpu::get().skips_dca_backward = true;
  EXPECT_EQ(run("gpu", settings).kernels, "reference");
  SimulatedGpu::get().skips_dca_backward = false;
  EXPECT_TRUE(contains(messages, "THE FUSED KERNELS ARE WRONG"));
  expect_same_steps("gpu", "cpu");
}

TEST_P(GpuTraining, ACheckOfTheKernelsThatCouldNotRunSaysSo) {
  const auto said_with = [&](const std::function<Tensor(const Tensor&)>& hook) {
    TinyTraining training(narrow({"train.precision=fp32"}), device);
    training.voice.model.parameters().weights().back().tensor.register_hook(hook);
    ::testing::internal::CaptureStderr();
    check_fused_kernels(training.state, training.batch(small_batch()));
    EXPECT_TRUE(training.state.context.fused());
    return ::testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(said_with([](const Tensor& gradient) { return gradient; }), "");
  EXPECT_TRUE(contains(said_with([](const Tensor& gradient) { return gradient * INFINITY; }),
                       "in fp32, the reference's gradient is not finite"));
  EXPECT_TRUE(contains(said_with([](const Tensor&) -> Tensor { throw std::bad_alloc(); }),
                       "the reference does not fit in memory"));
}

TEST_P(GpuTraining, ALaterStageThatWouldNotFitIsSplitFromTheStart) {
  if (device.is_cuda()) GTEST_SKIP() << "only the simulated GPU's memory can be limited";
  SimulatedGpu& gpu = SimulatedGpu::get();
  const auto restore = c10::make_scope_exit([&] { gpu.capacity_bytes = SIZE_MAX; });
  const std::vector<std::string> settings{"train.steps=2", "train.precision=fp32",
                                          "train.freeze_batch_norm=true",
                                          "train.gradual=[[0, 2, 1], [1, 1, 7]]"};
  gpu.peak_bytes = 0;
  run("roomy", settings);
  gpu.capacity_bytes = gpu.peak_bytes * 3 / 4;
  EXPECT_EQ(run("cramped", settings).stop_reason, StopReason::kFinished);
  EXPECT_TRUE(contains(messages, "do not fit in memory at r = 1, so each batch there is split into"));
  expect_same_steps("cramped", "roomy");
}

}  // namespace
}  // namespace tacodca::train
