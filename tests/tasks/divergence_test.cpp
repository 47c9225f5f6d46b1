#include <nlohmann/json.hpp>

#include "io/run_layout.h"
#include "tests/support/error_of.h"
#include "tests/support/noise_corpus.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

#include "tasks/train.h"

namespace tacodca::tasks {
namespace {

/// Whole runs in which a test makes the decoder's gradient infinite.
class Sabotaged : public ::testing::Test {
 protected:
  /// is_bad(step, attempt): both count from 1.
  TrainResult run(const std::function<bool(std::int64_t, int)>& is_bad) {
    const config::Recipe recipe = testing::noise_recipe(
        folder, {"train.steps=240", "train.precision=fp16", "train.checkpoint_every_steps=10"});
    TrainOptions options{.folder = layout.folder};
    int attempt = 1;
    std::int64_t last_step = 0;
    options.adapt = [&](model::Voice& voice) {
      for (const auto& [name, weight] : voice.model.parameters().weights()) {
        if (name != "decoder_lstm.bias") continue;
        weight.register_hook([&](const Tensor& gradient) {
          if (voice.step < std::exchange(last_step, voice.step)) ++attempt;
          return is_bad(voice.step + 1, attempt) ? gradient * INFINITY : gradient;
        });
      }
    };
    ::testing::internal::CaptureStderr();
    TrainResult result = train_voice(recipe, options);
    messages = ::testing::internal::GetCapturedStderr();
    return result;
  }

  std::vector<nlohmann::json> metrics() const { return testing::json_lines(layout.metrics()); }

  testing::TempDir folder;
  io::RunLayout layout{folder / "run"};
  std::string messages;
};

TEST_F(Sabotaged, OneInfiniteGradientIsOneQuietSkip) {
  const TrainResult result = run([](std::int64_t step, int) { return step == 15; });
  EXPECT_EQ(result.stop_reason, train::StopReason::kFinished);
  EXPECT_EQ(result.skipped_steps, 1);
  EXPECT_FALSE(testing::contains(messages, "skipped"));
  EXPECT_EQ(metrics().at(14)["skipped"], true);
  EXPECT_EQ(metrics().at(15)["loss_scale"], 32768);
  EXPECT_TRUE(metrics().at(15)["grad_norm"].is_number());
}

TEST_F(Sabotaged, TwoHundredInARowEndWithTheCauseAfterBoundedRollbacks) {
  const TrainResult result = run([](std::int64_t step, int) { return step > 15 && step <= 215; });
  EXPECT_EQ(result.stop_reason, train::StopReason::kDiverged);
  EXPECT_EQ(result.rollbacks, 3);
  EXPECT_TRUE(testing::contains(result.diagnosis,
                                "the gradient is not finite, first in the backward pass of decoder_lstm"));
  EXPECT_TRUE(testing::contains(messages, "steps were skipped"));
  for (const nlohmann::json& row : metrics()) EXPECT_GE(row["loss_scale"], 1);
  for (const io::CheckpointFile& file : layout.checkpoints()) {
    EXPECT_LE(file.step, 15) << "a checkpoint was saved while the run was failing";
    EXPECT_TRUE(testing::finite(testing::flattened(ops::StateDict::read(file.path).tensors)));
  }
}

TEST_F(Sabotaged, ARollbackGoesOnWithOtherDataAndHalfTheRate) {
  const TrainResult result = run([](std::int64_t step, int attempt) { return step > 15 && attempt == 1; });
  EXPECT_EQ(result.stop_reason, train::StopReason::kFinished);
  EXPECT_EQ(result.rollbacks, 1);
  EXPECT_EQ(result.skipped_steps, 0);
  const std::vector<nlohmann::json> rows = metrics();
  ASSERT_EQ(rows.size(), 240U);
  EXPECT_NEAR(rows[10]["learning_rate"].get<double>() / rows[9]["learning_rate"].get<double>(), 0.5 * 11 / 10,
              1e-6);
  EXPECT_TRUE(testing::contains(folder.read("run/rollbacks.jsonl"), R"({"step":40,"to_step":10,)"));
}

}  // namespace
}  // namespace tacodca::tasks
