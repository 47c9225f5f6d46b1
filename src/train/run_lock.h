#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "io/error.h"

namespace tacodca::train {

/// Makes a run folder and keeps other trainers out of it. The system lets go when the process ends in any
/// way.
class RunLock {
 public:
  explicit RunLock(const std::filesystem::path& folder) {
    std::error_code reported_below;
    std::filesystem::create_directories(folder, reported_below);
    descriptor_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      throw io::InputError(
          folder, std::string("cannot write here (") + std::strerror(errno) + "); choose another --out");
    }
    // Other failures mean a file system without locks, which is no reason to refuse to train.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw io::InputError(folder, "another trainer is using this folder; stop it, or choose another --out");
    }
  }
  ~RunLock() { close(descriptor_); }
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace tacodca::train
