#include "report/steps.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/temp_dir.h"

namespace tacodca::report {
namespace {

StepHistory steps_from(const std::string& log) {
  const tacodca::testing::TempDir dir;
  return read_steps(dir.write("metrics.jsonl", log));
}

TEST(Curve, AMillionStepsAreThinnedAndKeepTheirSpikes) {
  Curve curve;
  for (int step = 1; step <= 1'000'000; ++step) curve.add(step, step == 654'321 ? 99 : step == 17 ? -5 : 1);
  EXPECT_LE(curve.buckets().size(), Curve::kMaxBuckets);
  EXPECT_GE(curve.buckets().size(), Curve::kMaxBuckets / 2);
  EXPECT_EQ(curve.buckets().front().low, -5);
  std::int64_t next_step = 1;
  for (const Curve::Bucket& bucket : curve.buckets()) {
    EXPECT_EQ(bucket.first_step, next_step);
    EXPECT_EQ(bucket.high, bucket.first_step <= 654'321 && 654'321 <= bucket.last_step ? 99 : 1);
    next_step += bucket.count;
  }
  EXPECT_EQ(next_step, 1'000'001);
}

TEST(Curve, StepsOutOfOrderAreSortedAndNonFiniteValuesIgnored) {
  Curve curve;
  for (const int step : {5, 2, 5, -1}) curve.add(step, step);
  curve.add(3, NAN);
  curve.add(4, INFINITY);
  ASSERT_EQ(curve.buckets().size(), 2);
  EXPECT_EQ(curve.buckets()[0].first_step, 2);
  EXPECT_EQ(curve.buckets()[1].sum, 10);
}

TEST(Steps, StageChangesAndSkippedStepsAreFound) {
  const StepHistory history = steps_from(
      R"({"step":1,"loss":1.5,"grad_norm":2,"loss_scale":65536,"skipped":false,"r":6,"batch_size":16,"learning_rate":5e-06,"mel_loss":9,"grad_norms":{"loss":7}}
{"step":2,"loss":null,"grad_norm":null,"skipped":true,"r":6,"batch_size":16}
{"step": 3, "loss": 1, "skipped": false, "r": 3, "batch_size": 16}
{"step":4,"loss":1,"skipped":false,"r":3,"batch_size":8}
)");
  EXPECT_EQ(history.last_step, 4);
  ASSERT_EQ(history.loss.buckets().size(), 3);
  EXPECT_EQ(history.loss.buckets()[0].sum, 1.5);
  EXPECT_EQ(history.grad_norm.buckets().at(0).sum, 2);
  EXPECT_EQ(history.loss_scale.buckets().at(0).sum, 65536);
  EXPECT_EQ(history.learning_rate.buckets().at(0).sum, 5e-06);
  ASSERT_EQ(history.skipped.buckets().size(), 1);
  EXPECT_EQ(history.skipped.buckets()[0].first_step, 2);
  ASSERT_EQ(history.stages.size(), 3);
  EXPECT_EQ(history.stages[1].first_step, 3);
  EXPECT_EQ(history.stages[2].batch_size, 8);
}

TEST(Steps, DamagedAndHalfWrittenLinesArePassedOver) {
  const StepHistory history =
      steps_from("{\"step\":1,\"loss\":1}\n\n{\"}\n{\"step\":8,\"lo\n" + std::string(3 << 20, '\0') +
                 "\n{\"step\":2,\"loss\":1}\n{\"step\":9,\"loss\":1,\"grad_norms\":{}");
  EXPECT_EQ(history.last_step, 2);
  EXPECT_EQ(history.loss.buckets().size(), 2);
}

}  // namespace
}  // namespace tacodca::report
