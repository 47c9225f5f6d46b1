#pragma once

#include <filesystem>

namespace tacodca::io {

/// While this lives, a signal that ends the program removes the file or folder. At most 32 are tracked at
/// once.
class PartialFile {
 public:
  explicit PartialFile(const std::filesystem::path& path);
  ~PartialFile();
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

 private:
  int slot_ = -1;
};

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE remove every PartialFile before they end the program.
void remove_partial_files_on_signals();

/// While this lives, those signals wait, whichever thread they reach.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
};

}  // namespace tacodca::io
