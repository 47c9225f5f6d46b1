#include "io/text_stream.h"

#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "io/text_file.h"
#include "tests/support/error_of.h"

namespace tacodca::io {
namespace {

/// Everything that a stream gives when each read brings `step` bytes.
std::string streamed(std::string_view bytes, std::size_t step) {
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);  // Unlike a pipe, it keeps writes apart.
  for (std::size_t begin = 0; begin < bytes.size(); begin += step) {
    const std::string_view part = bytes.substr(begin, step);
    EXPECT_EQ(write(ends[1], part.data(), part.size()), std::ssize(part));
  }
  close(ends[1]);
  std::string text;
  const std::string error = testing::error_of([&] {
    TextStream stream(ends[0], "stdin", "auto");
    while (const auto more = stream.next()) text += *more;
  });
  close(ends[0]);
  return error == "no error" ? text : error;
}

TEST(TextStream, ReadsAsAFileDoesHoweverTheBytesArrive) {
  using namespace std::string_literals;
  for (const std::string& bytes :
       {"one two\r\ncafé naïve\r\nend"s, "one\ncaf\xE9 au lait\nGru\xDF\x93 x\n"s,
        "café\ntwo\ncaf\xE9 x\nfour\n"s, "one\ncaf\xE9 x\ncafé y\n"s, "\xFF\xFEo\0n\0 \0\xE9\0\n\0"s,
        "o\0n\0e\0 \0t\0\n\0"s, "\uFEFFa b\nc\xE9 d"s}) {
    std::string text;
    const std::string error =
        testing::error_of([&] { text = decode_text(bytes, "stdin", "auto", "--encoding"); });
    for (const std::size_t step : {1, 2, 3, 7, 100})
      EXPECT_EQ(streamed(bytes, step), error == "no error" ? text : error) << step;
  }
  EXPECT_TRUE(testing::contains(streamed("café\ntwo\ncaf\xE9 x\n", 1), "stdin:3: "));
}

TEST(TextStream, GivesWholeWordsWhileThePipeIsOpen) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "café au", 8), 8);
  EXPECT_EQ(TextStream(ends[0], "stdin", "auto").next(), "café ");
  for (const int end : ends) close(end);
}

}  // namespace
}  // namespace tacodca::io
