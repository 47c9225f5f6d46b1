#include "io/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <utility>
#include "io/console.h"

namespace tacodca::io {
namespace {

constexpr double kTerminalIntervalSeconds = 0.2;
constexpr double kLogIntervalSeconds = 10;
constexpr double kSpeedWindowSeconds = 60;
constexpr int kMinBarCells = 5;
constexpr int kMaxBarCells = 24;
constexpr std::string_view kClearLine = "\r\x1b[K";

int standard_error_columns() {
  const char* terminal = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (terminal != nullptr && std::string_view(terminal) == "dumb")) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A line that wraps cannot be redrawn. Cuts between UTF-8 characters.
std::string cut_to(std::string line, std::size_t bytes) {
  if (line.size() <= bytes) return line;
  while (bytes > 0 && (line[bytes] & 0xC0) == 0x80) --bytes;
  line.resize(bytes);
  return line;
}

/// Progress is not worth an exception, so a failed write is ignored.
void put(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

std::string format_duration(double seconds) {
  if (std::isnan(seconds) || seconds < 0 || seconds >= 1e15) return "?";
  const long long whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d{:02}h", whole / 86400, whole / 3600 % 24);
}

ProgressDisplay ProgressDisplay::standard_error() { return {stderr, standard_error_columns, steady_seconds}; }

ProgressBar::ProgressBar(std::string label, std::int64_t total, std::int64_t already_done,
                         ProgressDisplay display)
    : display_(std::move(display)),
      label_(std::move(label)),
      total_(total),
      done_(already_done),
      start_seconds_(display_.now_seconds()),
      drawn_{start_seconds_, done_},
      older_(drawn_),
      newer_(drawn_) {}

ProgressBar::~ProgressBar() { finish(); }

void ProgressBar::advance(std::int64_t count) {
  const std::lock_guard lock(mutex_);
  done_ += count;
  record_progress();
}

void ProgressBar::update(std::int64_t done, std::string_view detail) {
  const std::lock_guard lock(mutex_);
  done_ = done;
  detail_ = escape_controls(detail);
  record_progress();
}

void ProgressBar::print_line(std::string_view text) {
  const std::lock_guard lock(mutex_);
  const bool bar_on_screen = shown_ && !finished_ && display_.columns() > 0;
  put(display_.stream, fmt::format("{}{}\n", bar_on_screen ? kClearLine : "", escape_controls(text)));
  if (bar_on_screen) draw(display_.now_seconds());
}

void ProgressBar::finish() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(finished_, true) || !shown_) return;
  if (display_.columns() > 0 || drawn_.done != done_) draw(display_.now_seconds());
}

void ProgressBar::record_progress() {
  if (finished_) return;
  const double now = display_.now_seconds();
  if (now - newer_.seconds >= kSpeedWindowSeconds && done_ > newer_.done) {
    older_ = std::exchange(newer_, {now, done_});
  }
  const double waited = now - drawn_.seconds;
  if (waited >= kLogIntervalSeconds || (waited >= kTerminalIntervalSeconds && display_.columns() > 0)) {
    draw(now);
  }
}

void ProgressBar::draw(double now) {
  std::string status = total_ > 0 ? fmt::format("{}/{}", done_, total_) : std::to_string(done_);
  if (finished_ || done_ >= total_ || done_ <= older_.done) {
    status += " in " + format_duration(now - start_seconds_);
  } else {
    const double seconds_each = (now - older_.seconds) / static_cast<double>(done_ - older_.done);
    status += fmt::format(", {} left", format_duration(seconds_each * static_cast<double>(total_ - done_)));
  }
  if (!detail_.empty()) status += "  " + detail_;

  if (const int columns = display_.columns(); columns > 0) {
    const int cells = std::min(kMaxBarCells, columns - static_cast<int>(label_.size() + status.size()) - 5);
    std::string bar;
    if (cells >= kMinBarCells && total_ > 0) {
      const std::int64_t filled = std::clamp<std::int64_t>(done_, 0, total_) * cells / total_;
      bar = fmt::format("[{:.<{}}] ", std::string(filled, '#'), cells);
    }
    const std::string line = cut_to(fmt::format("{} {}{}", label_, bar, status), columns - 1);
    put(display_.stream, fmt::format("{}{}{}", kClearLine, line, finished_ ? "\n" : ""));
  } else {
    put(display_.stream, fmt::format("{} {}\n", label_, status));
  }
  drawn_ = {now, done_};
  shown_ = true;
}

}  // namespace tacodca::io
