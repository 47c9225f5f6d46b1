#pragma once

#include <filesystem>

namespace tacodca::io {

/// While this lives, the file or folder is one that a signal should not leave behind. Past 32 at once, it
/// may.
class PartialFile {
 public:
  explicit PartialFile(const std::filesystem::path& path);
  ~PartialFile();
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

 private:
  int slot_ = -1;
};

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE first remove those files, where they would end the
/// program.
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
