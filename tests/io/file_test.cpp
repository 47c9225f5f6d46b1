#include "io/file.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "io/hash.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;
using namespace tacodca::testing;

/// Makes writes fail part of the way through, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

long entries_in(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

TEST(File, WritingMakesFoldersAndLeavesNothingElse) {
  const TempDir dir;
  const std::string bytes("a\0b\r\n", 5);
  write_file_atomically(dir / "x/y/file", "something longer");
  write_file_atomically(dir / "x/y/file", bytes, /*durable=*/false);
  EXPECT_EQ(read_file(dir / "x/y/file", 5), bytes);
  EXPECT_EQ(entries_in(dir / "x/y"), 1);
}

TEST(File, AFailedWriteHarmsNoEarlierFile) {
  const TempDir dir;
  const fs::path path = dir.write("checkpoint", "earlier");
  std::string message;
  try {
    const FileSizeLimit limit(1000);
    write_file_atomically(path, std::string(5000, 'x'));
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  EXPECT_TRUE(contains(message, "checkpoint: cannot write"));
  EXPECT_TRUE(contains(message, "free some disk space"));
  EXPECT_EQ(dir.read("checkpoint"), "earlier");
  EXPECT_EQ(entries_in(dir.path()), 1);
}

TEST(File, RivalWritersNeverShowAReaderAMixture) {
  const TempDir dir;
  const auto write_and_read = [&](char letter) {
    for (int round = 0; round < 30; ++round) {
      write_file_atomically(dir / "shared", std::string(100000, letter), /*durable=*/false);
      const std::string seen = read_file(dir / "shared", SIZE_MAX);
      EXPECT_TRUE(seen == std::string(100000, 'a') || seen == std::string(100000, 'b'));
    }
  };
  const std::jthread rival(write_and_read, 'a');
  write_and_read('b');
}

TEST(File, APipeIsWrittenInPlaceAndReadToItsEnd) {
  const TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  const std::string bytes(200000, 'x');
  const std::jthread writer([&] { write_file_atomically(dir / "pipe", bytes); });
  EXPECT_TRUE(read_file(dir / "pipe", bytes.size()) == bytes);
  EXPECT_TRUE(fs::is_fifo(dir / "pipe"));
}

TEST(File, ReplacingKeepsLinksAndPermissions) {
  const TempDir dir;
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(dir.write("real", "old"), private_file);
  fs::create_symlink("real", dir / "link");
  write_file_atomically(dir / "link", "new");
  EXPECT_TRUE(fs::is_symlink(dir / "link"));
  EXPECT_EQ(dir.read("real"), "new");
  EXPECT_EQ(fs::status(dir / "real").permissions(), private_file);
}

TEST(File, BadPathsAreInputErrorsThatNameThePath) {
  const TempDir dir;
  const fs::path file = dir.write("file", "123456");
  EXPECT_TRUE(contains(error_of([&] { read_file(dir / "gone", 9); }), "gone: no such file"));
  EXPECT_TRUE(contains(error_of([&] { read_file(dir.path(), SIZE_MAX); }), "is a folder"));
  EXPECT_TRUE(contains(error_of([&] { read_file(file, 5); }), "limit of 5 bytes"));
  EXPECT_TRUE(contains(error_of([&] { write_file_atomically(dir.path(), "x"); }), "cannot write"));
  EXPECT_TRUE(contains(error_of([&] { write_file_atomically(file / "below", "x"); }), "below: cannot write"));
}

TEST(Hash, IsXxh3SoStoredValuesStayValid) { EXPECT_EQ(to_hex(hash_bytes("")), "2d06800538d394c2"); }

TEST(Hash, PiecesGiveTheHashOfTheWhole) {
  std::string text;
  for (int index = 0; index < 500; ++index) text += std::to_string(index);
  for (const std::size_t cut : {0, 1, 240, 1025}) {
    EXPECT_EQ(Hasher(7).update(text.substr(0, cut)).update(text.substr(cut)).digest(), hash_bytes(text, 7));
  }
  EXPECT_NE(hash_bytes(text, 7), hash_bytes(text, 8));
}

TEST(Hash, FieldsDoNotRunTogether) {
  EXPECT_NE(Hasher().update_field("ab").update_field("c").digest(),
            Hasher().update_field("a").update_field("bc").digest());
}

}  // namespace
}  // namespace tacodca::io
