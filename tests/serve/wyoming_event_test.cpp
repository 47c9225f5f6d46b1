#include "serve/wyoming_event.h"

#include <gtest/gtest.h>

#include "tests/support/error_of.h"

namespace tacodca::serve {
namespace {

TEST(WyomingEvent, IsReadInAnyPortionsWithItsTwoKindsOfDataMerged) {
  const std::string bytes =
      R"({"type": "a", "data": {"x": 1, "y": 1}, "data_length": 8, "payload_length": 3})"
      "\n{\"y\": 2}\n{\n" +
      encode_event({"b", {{"text", "é\n"}}});
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    EventReader reader(200);
    std::vector<Event> events;
    for (std::size_t first = 0; first < bytes.size(); first += size) {
      reader.add(bytes.substr(first, size));
      while (const auto event = reader.next()) events.push_back(*event);
    }
    ASSERT_EQ(events.size(), 2) << size;
    EXPECT_EQ(to_line(events[0].data), R"({"x":1,"y":2})");
    EXPECT_EQ(events[0].payload, "\n{\n");
    EXPECT_EQ(events[1].data.at("text"), "é\n");
  }
}

TEST(WyomingEvent, IsRefusedAsSoonAsItCannotBecomeOne) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"POST / HTTP/1.1", "not valid JSON"},
      {"[]", "is a JSON array"},
      {"{}", "give \"type\""},
      {R"({"type": "a", "data": 1})", "\"data\" must be an object"},
      {R"({"type": "a", "data_length": -1})", "a number of bytes"},
      {R"({"type": "a", "data_length": 1e999})", "too large"},
      {R"({"type": "a", "data_length": 90, "payload_length": 90})", "over 200 bytes"},
      {R"({"type": "a", "data_length": 18446744073709551615, "payload_length": 9})", "over 200 bytes"},
      {std::string(100, '['), "nests over 16 deep"}};
  for (const auto& [line, reason] : cases) {
    EventReader reader(200);
    reader.add(line + '\n');
    EXPECT_TRUE(testing::contains(testing::error_of([&] { reader.next(); }), reason));
  }
  EventReader reader(200);
  reader.add(std::string(201, ' '));
  EXPECT_TRUE(testing::contains(testing::error_of([&] { reader.next(); }), "over 200 bytes"));
}

}  // namespace
}  // namespace tacodca::serve
