#include "train/step_log.h"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <stdexcept>
#include <string>

namespace tacodca::train {
namespace {

struct Prefix {
  std::uintmax_t bytes = 0;
  std::int64_t step = 0;
};

Prefix lines_up_to(const std::filesystem::path& path, std::int64_t last_step) {
  std::ifstream file(path, std::ios::binary);
  Prefix prefix;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    const std::size_t number = line.find_first_of("0123456789");
    std::int64_t step = 0;
    if (number != std::string::npos) std::from_chars(line.data() + number, line.data() + line.size(), step);
    if (step > last_step) break;
    prefix = {prefix.bytes + line.size() + 1, step};
  }
  return prefix;
}

}  // namespace

StepLog::StepLog(std::filesystem::path path, std::int64_t last_step) : path_(std::move(path)) {
  if (std::filesystem::is_regular_file(path_))
    std::filesystem::resize_file(path_, lines_up_to(path_, last_step).bytes);
  file_.open(path_, std::ios::app | std::ios::binary);
}

std::int64_t last_logged_step(const std::filesystem::path& path) {
  return std::filesystem::is_regular_file(path) ? lines_up_to(path, INT64_MAX).step : 0;
}

void StepLog::append(std::string_view line) {
  if (file_ << line << '\n' << std::flush) return;
  throw std::runtime_error(path_.string() + ": cannot write (" + std::strerror(errno) +
                           "); make room, then go on with --resume");
}

}  // namespace tacodca::train
