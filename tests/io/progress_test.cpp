#include "io/progress.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <latch>
#include <vector>

#include "io/parallel.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::io {
namespace {

using namespace tacodca::testing;

/// Catches what a bar draws, under a clock that the test moves.
class Progress : public ::testing::Test {
 protected:
  void TearDown() override { std::fclose(stream_); }

  ProgressDisplay terminal(int columns) {
    return {stream_, [columns] { return columns; }, [this] { return now; }};
  }
  ProgressDisplay log() { return terminal(0); }
  std::string drawn() const { return dir_.read("out"); }

  double now = 0;

 private:
  TempDir dir_;
  std::FILE* stream_ = std::fopen((dir_ / "out").c_str(), "w");
};

TEST_F(Progress, AJobThatEndsAtOnceShowsNothing) {
  ProgressBar("mels", 5, 0, log()).advance(5);
  ProgressBar("mels", 5, 0, terminal(80)).advance(5);
  EXPECT_EQ(drawn(), "");
}

TEST_F(Progress, ALogGetsAPlainLineEveryTenSecondsAndOneAtTheEnd) {
  ProgressBar bar("mels", 25, 0, log());
  for (int second = 1; second <= 25; ++second) {
    now = second;
    bar.advance();
  }
  bar.finish();
  EXPECT_EQ(drawn(), "mels 10/25, 15s left\nmels 20/25, 5s left\nmels 25/25 in 25s\n");
}

TEST_F(Progress, AResumedJobCountsOnlyItsOwnWorkTowardsTheSpeed) {
  ProgressBar bar("train", 1000, 900, log());
  now = 10;
  bar.update(910, "loss 0.5");
  EXPECT_EQ(drawn(), "train 910/1000, 1m30s left  loss 0.5\n");
}

TEST_F(Progress, TimeLeftFollowsAJobThatSlowsDown) {
  ProgressBar bar("train", 1100, 0, log());
  for (int step = 1; step <= 1050; ++step) {
    now += step <= 1000 ? 1 : 10;
    bar.advance();
  }
  EXPECT_TRUE(drawn().ends_with("train 1050/1100, 8m20s left\n"));
}

TEST_F(Progress, ATerminalBarIsRedrawnUnderMessagesAndNeverWraps) {
  ProgressBar bar("mels", 4, 0, terminal(36));
  now = 1;
  bar.advance(2);
  bar.print_line("warning");
  const std::string line = "\r\x1b[Kmels [#######........] 2/4, 1s left";
  EXPECT_EQ(drawn(), line + "\r\x1b[Kwarning\n" + line);
  now = 2;
  bar.update(3, std::string(100, 'x'));
  EXPECT_TRUE(drawn().ends_with("\x1b[Kmels 3/4, 1s left  " + std::string(16, 'x')));
}

TEST_F(Progress, ThreadsLoseNoCounts) {
  ProgressBar bar("mels", 20000, 0, log());
  parallel_for(20000, 4, [&](std::size_t) { bar.advance(); });
  now = 10;
  bar.advance(0);
  EXPECT_EQ(drawn(), "mels 20000/20000 in 10s\n");
}

TEST(Duration, ShowsItsTwoLargestUnits) {
  EXPECT_EQ(format_duration(59.6), "1m00s");
  EXPECT_EQ(format_duration(3 * 3600 + 300), "3h05m");
  EXPECT_EQ(format_duration(52 * 3600), "2d04h");
  EXPECT_EQ(format_duration(NAN), "?");
}

TEST(ParallelFor, VisitsEveryIndexOnce) {
  for (const int threads : {0, 1, 3, 50}) {
    for (const int count : {0, 1, 200}) {
      std::vector<std::atomic<int>> visits(count);
      parallel_for(count, threads, [&](std::size_t index) { ++visits[index]; });
      EXPECT_EQ(std::ranges::count(visits, 1, [](const auto& value) { return value.load(); }), count);
    }
  }
}

TEST(ParallelFor, StopsAtAFailureAndRethrowsThatOfTheLowestIndex) {
  std::latch all_started(4);
  std::atomic<int> calls = 0;
  const auto fail_together = [&](std::size_t index) {
    if (++calls <= 4) all_started.arrive_and_wait();
    throw std::invalid_argument(std::to_string(index));
  };
  EXPECT_EQ(error_of([&] { parallel_for(1000, 4, fail_together); }), "0");
  EXPECT_EQ(calls, 4);
}

}  // namespace
}  // namespace tacodca::io
