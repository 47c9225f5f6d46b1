// scripts/checks/events holds the format against TensorBoard's own reader.

#include "report/events.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <set>

#include "plot/heatmap.h"
#include "report/wire.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::report {
namespace {

using namespace std::string_literals;
using namespace tacodca::testing;

std::set<std::filesystem::path> files_in(const TempDir& dir) {
  return {std::filesystem::directory_iterator(dir.path()), std::filesystem::directory_iterator()};
}

std::string newest_file_in(const TempDir& dir) { return dir.read(*files_in(dir).rbegin()); }

/// While it lives, no file can grow beyond a size.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

template <class Action>
std::string failure_on_a_full_disk(const Action& action) {
  const FullDisk disk(100);
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no failure";
}

TEST(Wire, TheChecksumIsCrc32c) { EXPECT_EQ(crc32c("123456789"), 0xE3069283); }

TEST(Wire, FieldsAreEncodedAsProtocolBuffersSpecifies) {
  EXPECT_EQ(Message().integer(1, 150).bytes(2, "hi").encoded(), "\x08\x96\x01\x12\x02hi");
  EXPECT_EQ(Message().integer(1, -1).encoded(), "\x08" + std::string(9, '\xFF') + "\x01");
  EXPECT_EQ(Message().float32(2, 1).float64(1, 2).encoded(), "\x15\0\0\x80\x3F\x09\0\0\0\0\0\0\0\x40"s);
}

TEST(Wire, ARecordHasItsLengthAndMaskedChecksums) {
  EXPECT_EQ(frame_record(""), "\0\0\0\0\0\0\0\0\x29\x03\x98\x07\xD8\xEA\x82\xA2"s);
  EXPECT_EQ(frame_record("abc").substr(12, 3), "abc");
}

TEST(Events, EachWriterStartsAtItsStepInAFileThatSortsLast) {
  const TempDir dir;
  for (const char step : {9, 3, 7, 1}) {
    const EventWriter writer(dir.path(), step);
    EXPECT_TRUE(contains(newest_file_in(dir), "brain.Event:2"));
    EXPECT_TRUE(contains(newest_file_in(dir), "\x10"s + step + "\x3A\x02\x08\x01"));
  }
  EXPECT_EQ(files_in(dir).size(), 4);
}

TEST(Events, AFileFromAClockThatWasAheadStillSortsFirst) {
  const TempDir dir;
  dir.write("events.out.tfevents.9000000000.tacodca", "");
  const EventWriter writer(dir.path(), 1);
  EXPECT_TRUE(contains(newest_file_in(dir), "brain.Event:2"));
}

TEST(Events, ScalarsPicturesAndAudioAreInTheFileAfterAFlush) {
  const TempDir dir;
  const std::string png = plot::encode_heatmaps_png(std::vector<plot::Heatmap>{{1, 2, {0, 1}}});
  EventWriter writer(dir.path(), 1);
  writer.scalars(1, std::vector{std::pair{"loss/total"s, 1.0}});
  writer.image(1, "alignment", png);
  writer.audio(1, "sample", "RIFF....", 16000, 5);
  writer.flush();
  const std::string file = newest_file_in(dir);
  EXPECT_TRUE(contains(file, "loss/total\x15\0\0\x80\x3F"s));
  EXPECT_TRUE(contains(file, Message().integer(1, 418).integer(2, 1140).bytes(4, png).encoded()));
  EXPECT_TRUE(
      contains(file, Message().float32(1, 16000).integer(2, 1).integer(3, 5).bytes(4, "RIFF....").encoded()));
  EXPECT_TRUE(contains(error_of([&] { writer.image(1, "alignment", "GIF89a"); }), "not a PNG"));
}

TEST(Events, AFullDiskIsAnErrorThatNamesTheFile) {
  for (const std::size_t bytes : {100, 100'000}) {  // One fails in the flush, and one in the write.
    const TempDir dir;
    EventWriter writer(dir.path(), 1);
    const std::string failure = failure_on_a_full_disk([&] {
      writer.audio(1, "sample", std::string(bytes, 'x'), 16000, 1);
      writer.flush();
    });
    EXPECT_TRUE(contains(failure, files_in(dir).begin()->string()));
    EXPECT_TRUE(contains(failure, "free some disk space"));
  }
}

TEST(Events, AFolderThatCannotBeMadeIsAnError) {
  const TempDir dir;
  EXPECT_THROW(EventWriter(dir.write("file", "") / "tensorboard", 1), std::runtime_error);
}

}  // namespace
}  // namespace tacodca::report
