#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace tacodca::serve {

/// Owns a file descriptor. A negative number means that it has none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

/// Wakes the threads that poll it beside their sockets, until it is lowered.
class Flag {
 public:
  Flag() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (event_.get() < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  }

  /// A signal handler may call it.
  void raise() const { eventfd_write(event_.get(), 1); }
  void lower() const {
    eventfd_t count = 0;
    eventfd_read(event_.get(), &count);
  }
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

}  // namespace tacodca::serve
