#include "report/events.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <stdexcept>
#include <system_error>

#include "report/wire.h"

namespace tacodca::report {
namespace {

namespace fs = std::filesystem;

// Field numbers, from TensorBoard's event.proto and summary.proto.
enum EventField { kWallTime = 1, kStep = 2, kFileVersion = 3, kSummary = 5, kSessionLog = 7 };
enum SessionLogField { kStatus = 1 };
enum SummaryField { kValue = 1 };
enum ValueField { kTag = 1, kSimpleValue = 2, kImage = 4, kAudio = 6 };
enum ImageField { kHeight = 1, kWidth = 2, kEncodedImage = 4 };
enum AudioField { kSampleRate = 1, kChannels = 2, kFrames = 3, kEncodedAudio = 4, kContentType = 5 };

constexpr int kSessionStart = 1;
constexpr std::string_view kEventFilePrefix = "events.out.tfevents.";

[[noreturn]] void fail_to_write_events(const fs::path& path, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  throw std::runtime_error(fmt::format("{}: cannot write: {}{}", path.string(),
                                       std::generic_category().message(error),
                                       full ? "; free some disk space, then go on with --resume" : ""));
}

double unix_seconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// TensorBoard reads files in the order of their names. These hold the time, moved past that of every earlier
/// file, which may be from the same second or from a machine whose clock is ahead.
fs::path next_event_file(const fs::path& folder) {
  auto stamp = static_cast<std::uint64_t>(unix_seconds());
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(kEventFilePrefix)) continue;
    std::uint64_t earlier = 0;
    std::from_chars(name.data() + kEventFilePrefix.size(), name.data() + name.size(), earlier);
    stamp = std::max(stamp, earlier + 1);
  }
  return folder / fmt::format("{}{:010}.tacodca", kEventFilePrefix, stamp);
}

std::string summary_of(std::string_view tag, ValueField kind, const Message& content) {
  return Message()
      .bytes(kValue, Message().bytes(kTag, tag).bytes(kind, content.encoded()).encoded())
      .encoded();
}

std::uint32_t big_endian_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(offset, 4)) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

}  // namespace

EventWriter::EventWriter(const fs::path& folder, std::int64_t first_step)
    : path_(next_event_file(folder)), file_(nullptr, [](std::FILE* file) { return std::fclose(file); }) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_write_events(path_, error.value());
  file_.reset(std::fopen(path_.c_str(), "wbxe"));
  if (!file_) fail_to_write_events(path_, errno);

  // From version 2 on, a session's start is what makes readers drop later steps.
  write_event(0, kFileVersion, "brain.Event:2");
  write_event(first_step, kSessionLog, Message().integer(kStatus, kSessionStart).encoded());
  flush();
}

void EventWriter::scalars(std::int64_t step, std::span<const std::pair<std::string, double>> values) {
  Message summary;
  for (const auto& [tag, value] : values) {
    summary.bytes(kValue,
                  Message().bytes(kTag, tag).float32(kSimpleValue, static_cast<float>(value)).encoded());
  }
  write_event(step, kSummary, summary.encoded());
}

void EventWriter::image(std::int64_t step, std::string_view tag, std::string_view png) {
  constexpr std::size_t kWidthOffset = 16;
  constexpr std::size_t kHeightOffset = 20;
  if (!png.starts_with("\x89PNG") || png.size() < kHeightOffset + 4) {
    throw std::invalid_argument(fmt::format("the picture \"{}\" is not a PNG", tag));
  }
  Message image;
  image.integer(kHeight, big_endian_at(png, kHeightOffset))
      .integer(kWidth, big_endian_at(png, kWidthOffset))
      .bytes(kEncodedImage, png);
  write_event(step, kSummary, summary_of(tag, kImage, image));
}

void EventWriter::audio(std::int64_t step, std::string_view tag, std::string_view wav, int sample_rate,
                        std::int64_t samples) {
  Message audio;
  audio.float32(kSampleRate, static_cast<float>(sample_rate))
      .integer(kChannels, 1)
      .integer(kFrames, samples)
      .bytes(kEncodedAudio, wav)
      .bytes(kContentType, "audio/wav");
  write_event(step, kSummary, summary_of(tag, kAudio, audio));
}

void EventWriter::flush() {
  if (std::fflush(file_.get()) != 0) fail_to_write_events(path_, errno);
}

void EventWriter::write_event(std::int64_t step, int field, std::string_view content) {
  const std::string record = frame_record(
      Message().float64(kWallTime, unix_seconds()).integer(kStep, step).bytes(field, content).encoded());
  if (std::fwrite(record.data(), 1, record.size(), file_.get()) != record.size()) {
    fail_to_write_events(path_, errno);
  }
}

}  // namespace tacodca::report
