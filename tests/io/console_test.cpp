#include "io/console.h"

#include <gtest/gtest.h>

#include "io/parallel.h"
#include "tests/support/temp_dir.h"

namespace tacodca::io {
namespace {

TEST(Console, ControlCharactersAreEscapedAndTextIsNot) {
  EXPECT_EQ(escape_controls("a\x1b[2J\r\x7f\u009b"), R"(a\u001b[2J\u000d\u007f\u009b)");
  EXPECT_EQ(escape_controls("Zoë\tЛ\u00a0\n"), "Zoë\tЛ\u00a0\n");
}

TEST(Cores, TheTightestQuotaOfAContainerIsFound) {
  const testing::TempDir root;
  const auto cores = [&](const std::string& groups) {
    return quota_cores(root.write("self", groups), root.path());
  };
  root.write("pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cores("0::/pod/job\n"), std::nullopt);
  root.write("cpu.max", "800000 100000\n");
  root.write("pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cores("0::/pod/job\n"), 3);
  EXPECT_EQ(cores("0::/\n"), 8);
  root.write("cpu/cpu.cfs_quota_us", "50000\n");
  root.write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cores("4:cpu,cpuacct:/docker/1f\n"), 1);
}

}  // namespace
}  // namespace tacodca::io
