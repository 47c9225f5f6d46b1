#include "train/trainer.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "io/file.h"
#include "tests/support/error_of.h"
#include "tests/support/noise_corpus.h"
#include "tests/train/toy_model.h"

namespace tacodca::train {
namespace {

namespace fs = std::filesystem;

struct ToyRun {
  fs::path folder;
  std::int64_t stop_after = 0;
  TrainerOptions options{.steps = 100, .validate_every_steps = 10, .checkpoint_every_steps = 25};
  testing::ToyModel model;

  Result train(const distributed::Group& group = {}) {
    options.should_stop = [this](std::int64_t step) { return step == stop_after; };
    RunFolder run(folder);
    State state(model, {}, {});
    Trainer trainer(state, run, options, group);
    group.main_first([&] {
      if (group.is_main()) run.claim(/*resume=*/true, options.checkpoint_every_steps);
      trainer.prepare(run.newest_checkpoint());
    });
    return trainer.train();
  }

  io::RunLayout layout() const { return {folder}; }
  std::vector<nlohmann::json> metrics() const { return testing::json_lines(layout().metrics()); }
  std::string best() const { return io::read_file(layout().best_voice(), 1 << 20); }
  std::pair<float, float> weights() const {
    return {model.slope.tensor.item<float>(), model.critic.tensor.item<float>()};
  }
};

TEST(ToyModel, EachOptimiserLearnsFromItsOwnLossAndABadBatchIsOneSkip) {
  const testing::TempDir folder;
  ToyRun run{folder / "run"};
  const Result result = run.train();
  EXPECT_EQ(std::tuple(result.stop_reason, result.step, result.skipped_steps),
            std::tuple(StopReason::kFinished, 100, 1));
  EXPECT_NEAR(run.weights().first, 3, 0.05);
  EXPECT_NEAR(run.weights().second, 3, 0.05);
  EXPECT_EQ(run.metrics().at(6)["skipped"], true);
  EXPECT_TRUE(run.metrics().at(0).contains("critic_loss"));
  EXPECT_EQ(ops::StateDict::read(run.layout().best_voice()).tensors.size(), 1);
}

TEST(ToyModel, ResultsDoNotDependOnWhenARunSavesValidatesOrStops) {
  const testing::TempDir folder;
  ToyRun whole{folder / "whole"};
  whole.train();
  for (const std::int64_t step : {1, 2, 6, 7, 8, 50}) {
    SCOPED_TRACE(step);
    const TrainerOptions options{
        .steps = 100, .validate_every_steps = step + 1, .checkpoint_every_steps = step};
    EXPECT_EQ((ToyRun{folder / std::to_string(step), step, options}.train().stop_reason),
              StopReason::kStopped);
    ToyRun resumed{folder / std::to_string(step), 0, options};
    EXPECT_EQ(resumed.train().rollbacks, 0);
    EXPECT_EQ(resumed.weights(), whole.weights());
    EXPECT_EQ(resumed.metrics(), whole.metrics());
  }
}

TEST(ToyModel, ABestModelFromAfterTheLastCheckpointStays) {
  for (const bool has_checkpoint : {true, false}) {
    const testing::TempDir folder;
    ToyRun killed{
        folder / "run",
        0,
        {.steps = 100, .validate_every_steps = 5, .checkpoint_every_steps = has_checkpoint ? 4 : 50}};
    killed.model.best_slope = 1.5;
    killed.options.on_publish = [&] {
      if (killed.metrics().size() == 10) throw std::runtime_error("killed");
    };
    EXPECT_THROW(killed.train(), std::runtime_error);
    const std::string best = killed.best();

    ToyRun resumed{folder / "run", 0, {.steps = 100, .validate_every_steps = 30}};
    resumed.model.best_slope = 1.5;
    if (has_checkpoint) fs::remove(killed.layout().checkpoint(8));
    resumed.train();
    EXPECT_EQ(resumed.best(), best) << has_checkpoint;
  }
}

TEST(ToyModel, ARunWhoseCheckpointsWereDeletedIsRefused) {
  const testing::TempDir folder;
  ToyRun run{folder / "run", 12};
  run.train();
  fs::remove(run.layout().checkpoint(12));
  EXPECT_TRUE(testing::contains(testing::error_of([&] { ToyRun{run.folder}.train(); }), "--from"));
  EXPECT_EQ(run.metrics().size(), 12);
}

TEST(ToyModel, RanksTakeTheStepsOfOne) {
  const distributed::Group group = distributed::Group::join(60);
  if (group.size() == 1) GTEST_SKIP() << "it needs mpirun, under which ToyModel.OnTwoRanks runs it";
  const testing::TempDir own;
  ToyRun alone{own / "run"};
  alone.train();

  double main_process = group.is_main() ? getpid() : 0;
  group.all_reduce(std::span(&main_process, 1));
  const fs::path shared = fs::temp_directory_path() / ("tacodca-toy-" + std::to_string(main_process));
  ToyRun{shared, 30}.train(group);
  ToyRun together{shared};
  EXPECT_EQ(together.train(group).skipped_steps, 1) << "only the second rank has the damaged input";
  EXPECT_NEAR(together.weights().first, alone.weights().first, 1e-4);
  EXPECT_NEAR(together.weights().second, alone.weights().second, 1e-4);
  if (!group.is_main()) return;
  const std::vector<nlohmann::json> rows = together.metrics(), expected = alone.metrics();
  fs::remove_all(shared);
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    EXPECT_EQ(rows[index]["clips"], testing::ToyModel::kBatchSize);
    EXPECT_NEAR(rows[index]["loss"].get<double>() / expected[index]["loss"].get<double>(), 1, 1e-4);
  }
}

}  // namespace
}  // namespace tacodca::train
