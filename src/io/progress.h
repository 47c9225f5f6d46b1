#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace tacodca::io {

/// "45s", "12m05s", "3h20m", "2d04h".
std::string format_duration(double seconds);

/// Where a ProgressBar draws and how it tells the time.
struct ProgressDisplay {
  std::FILE* stream;
  std::function<int()> columns;  ///< The terminal's width; 0 for a log.
  std::function<double()> now_seconds;

  static ProgressDisplay standard_error();
};

/// Progress and time left: a redrawn bar on a terminal, a plain line at most every 10 s in a log,
/// and nothing for a job that ends at once. Every method may be called from any thread.
class ProgressBar {
 public:
  /// `already_done` is where a resumed job starts; it does not count towards the speed.
  ProgressBar(std::string label, std::int64_t total, std::int64_t already_done = 0,
              ProgressDisplay display = ProgressDisplay::standard_error());
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void advance(std::int64_t count = 1);
  void update(std::int64_t done, std::string_view detail = {});
  /// Prints a message, and a line end, above the bar.
  void print_line(std::string_view text);
  /// Leaves the last state on a line of its own. The destructor does this too.
  void finish();

 private:
  void record_progress();
  void draw(double now);

  struct Sample {
    double seconds;
    std::int64_t done;
  };

  std::mutex mutex_;
  ProgressDisplay display_;
  std::string label_;
  std::string detail_;
  std::int64_t total_;
  std::int64_t done_;
  double start_seconds_;
  Sample drawn_;
  Sample older_;  ///< The speed is measured from here, so that it follows a job that slows down.
  Sample newer_;
  bool shown_ = false;
  bool finished_ = false;
};

}  // namespace tacodca::io
