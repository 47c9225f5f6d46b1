#include "io/partial_files.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

namespace tacodca::io {
namespace {

/// A signal handler may neither lock nor read memory that is being freed.
struct PartialSlot {
  std::atomic<bool> taken;
  std::atomic<bool> named;
  std::array<char, PATH_MAX> name;
};

std::array<PartialSlot, 16> partial_slots;

void remove_partial_files(int signal) {
  for (const PartialSlot& slot : partial_slots) {
    if (slot.named) ::unlink(slot.name.data());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

PartialFile::PartialFile(const std::filesystem::path& path) {
  for (int index = 0; index < std::ssize(partial_slots) && path.native().size() < PATH_MAX; ++index) {
    PartialSlot& slot = partial_slots[index];
    if (slot.taken.exchange(true)) continue;
    slot.name[path.native().copy(slot.name.data(), PATH_MAX)] = 0;
    slot.named = true;
    slot_ = index;
    return;
  }
}

PartialFile::~PartialFile() {
  if (slot_ < 0) return;
  partial_slots[slot_].named = false;
  partial_slots[slot_].taken = false;
}

void remove_partial_files_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (const auto before = std::signal(signal, remove_partial_files); before != SIG_DFL)
      std::signal(signal, before);
  }
}

}  // namespace tacodca::io
