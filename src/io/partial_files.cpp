#include "io/partial_files.h"

#include <dirent.h>
#include <fcntl.h>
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

std::array<PartialSlot, 32> partial_slots;
std::atomic<bool> defers_signals;
std::atomic<int> deferred_signal;

/// std::filesystem::remove_all allocates, which a signal handler may not.
void remove_tree(int parent, const char* name) {
  const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  alignas(dirent64) std::array<char, 4096> entries{};
  for (ssize_t size = 0; folder >= 0 && (size = ::getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[offset]);
      if (const std::string_view child = entry->d_name; child != "." && child != "..")
        remove_tree(folder, entry->d_name);
      offset += entry->d_reclen;
    }
  }
  if (folder >= 0) ::close(folder);
  ::unlinkat(parent, name, folder >= 0 ? AT_REMOVEDIR : 0);
}

void remove_partial_files(int signal) {
  if (defers_signals) {
    deferred_signal = signal;
    return;
  }
  for (const PartialSlot& slot : partial_slots) {
    if (slot.named) remove_tree(AT_FDCWD, slot.name.data());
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

DeferredSignals::DeferredSignals() { defers_signals = true; }

DeferredSignals::~DeferredSignals() {
  defers_signals = false;
  if (const int signal = deferred_signal.exchange(0)) std::raise(signal);
}

void remove_partial_files_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (const auto before = std::signal(signal, remove_partial_files); before != SIG_DFL)
      std::signal(signal, before);
  }
}

}  // namespace tacodca::io
