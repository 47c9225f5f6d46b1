#include "io/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "io/error.h"
#include "io/outputs.h"
#include "io/partial_files.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;
using Parts = std::span<const std::span<const std::byte>>;

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }
  /// Network file systems report a full disk only here.
  bool close() { return ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

[[noreturn]] void fail_to_read(const fs::path& path, int error) {
  if (error == ENOENT) throw InputError(path, "no such file");
  if (error == EISDIR) throw InputError(path, "is a folder, not a file");
  throw InputError(path, "cannot read: " + std::generic_category().message(error));
}

[[noreturn]] void fail_to_write(const fs::path& path, int error) {
  const std::string message = "cannot write: " + std::generic_category().message(error);
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
    throw std::runtime_error(
        fmt::format("{}: {}; free some disk space (no earlier file was harmed)", path.string(), message));
  }
  if (error == EIO || error == EPIPE) throw std::runtime_error(path.string() + ": " + message);
  throw InputError(path, message);
}

ByteSink sink_of(const Descriptor& file, const fs::path& path) {
  return [&](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) fail_to_write(path, errno);
      if (written > 0) bytes.remove_prefix(written);
    }
  };
}

ByteOverwriter overwriter_of(const Descriptor& file, const fs::path& path) {
  return [&](std::size_t offset, std::string_view bytes) {
    if (::lseek(file.number(), static_cast<off_t>(offset), SEEK_SET) < 0) fail_to_write(path, errno);
    sink_of(file, path)(bytes);
    if (::lseek(file.number(), 0, SEEK_END) < 0) fail_to_write(path, errno);
  };
}

/// Some file systems have no fsync, and say so with EINVAL.
bool sync(const Descriptor& file) { return ::fsync(file.number()) == 0 || errno == EINVAL; }

/// Hidden, and with another ending, so that a leftover from a crash is never taken for the real file.
fs::path temporary_beside(const fs::path& target) {
  static std::atomic<unsigned> counter;
  const std::string name = target.filename().string();
  return target.parent_path() /
         fmt::format(".{}.{}-{}.partial", name.size() < 200 ? name : "file", ::getpid(), counter++);
}

/// The file that a chain of symbolic links ends at, which need not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == kMaxLinks) fail_to_write(path, ELOOP);
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

std::string read_file_start(const fs::path& path, std::size_t count) {
  require_not_output(path);
  const Descriptor file(path, O_RDONLY);
  struct stat status{};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) fail_to_read(path, errno);

  // One byte more than the stated size, so that the end is seen without growing. Pipes state no size.
  std::string bytes(std::min(count, static_cast<std::size_t>(status.st_size) + 1), '\0');
  std::size_t filled = 0;
  while (filled < count) {
    if (filled == bytes.size()) bytes.resize(std::min(count, 2 * filled + 4096));
    const ssize_t got = ::read(file.number(), bytes.data() + filled, bytes.size() - filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail_to_read(path, errno);
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(path, no_size);
  if (no_size || size <= max_bytes) {
    std::string bytes = read_file_start(path, std::max(max_bytes, max_bytes + 1));  // Safe for SIZE_MAX.
    if (bytes.size() <= max_bytes) return bytes;
  }
  throw InputError(path,
                   fmt::format("is larger than the limit of {} bytes; is it the right file?", max_bytes));
}

void require_writable(const fs::path& path) {
  std::error_code absent;
  if (!path.has_filename() || fs::is_directory(path, absent)) fail_to_write(path, EISDIR);
  if (fs::exists(path, absent) && !fs::is_regular_file(path, absent)) return;
  fs::path folder = fs::absolute(follow_links(path)).parent_path();
  while (!fs::exists(folder, absent) && folder.has_relative_path()) folder = folder.parent_path();
  if (::access((folder / ".").c_str(), W_OK) != 0) fail_to_write(path, errno);
}

fs::path resolved_path(const fs::path& path) try {
  // The first pass drops "absent/..", which may hide a link.
  const fs::path resolved = fs::weakly_canonical(follow_links(fs::weakly_canonical(fs::absolute(path))));
  return resolved.has_filename() ? resolved : resolved.parent_path();
} catch (const fs::filesystem_error& error) {
  fail_to_write(path, error.code().value());
}

void sync_folder(const fs::path& folder) { sync(Descriptor(folder, O_RDONLY | O_DIRECTORY)); }

void stream_file_atomically(const fs::path& path, const std::function<void(const ByteSink&)>& produce,
                            bool durable) {
  stream_seekable_file_atomically(
      path, [&](const ByteSink& write, const ByteOverwriter&) { produce(write); }, durable);
}

void stream_seekable_file_atomically(
    const fs::path& path, const std::function<void(const ByteSink&, const ByteOverwriter&)>& produce,
    bool durable) {
  if (path.empty()) throw InputError("the name of the file to write is empty");
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  const fs::path staged = staged_path(path);
  if (staged.empty() && exists && !S_ISREG(existing.st_mode)) {
    Descriptor device(path, O_WRONLY);
    if (!device.is_open()) fail_to_write(path, errno);
    produce(sink_of(device, path), {});
    if (!device.close()) fail_to_write(path, errno);
    return;
  }
  if (!path.has_filename()) fail_to_write(path, EISDIR);

  const fs::path target = staged.empty() ? follow_links(path) : staged;
  const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
  std::error_code folder_error;
  fs::create_directories(folder, folder_error);
  if (folder_error) fail_to_write(path, folder_error.value());

  // Machines that share a folder can have equal process numbers, so a name may be taken.
  while (true) {
    const fs::path temporary = temporary_beside(target);
    Descriptor file(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (!file.is_open() && errno == EEXIST) continue;
    if (!file.is_open()) fail_to_write(path, errno);
    const PartialFile partial(temporary);
    if (exists) ::fchmod(file.number(), existing.st_mode & 0777);
    try {
      produce(sink_of(file, path), overwriter_of(file, path));
      if ((durable && !sync(file)) || !file.close() || ::rename(temporary.c_str(), target.c_str()) != 0)
        fail_to_write(path, errno);
      break;
    } catch (...) {
      ::unlink(temporary.c_str());
      throw;
    }
  }
  if (durable && staged.empty()) sync_folder(folder);
}

void write_file_atomically(const fs::path& path, Parts parts, bool durable) {
  const auto produce = [&](const ByteSink& write) {
    for (const std::span<const std::byte> part : parts)
      write({reinterpret_cast<const char*>(part.data()), part.size()});
  };
  stream_file_atomically(path, produce, durable);
}

void write_file_atomically(const fs::path& path, std::string_view bytes, bool durable) {
  const std::span<const std::byte> part = std::as_bytes(std::span(bytes));
  write_file_atomically(path, Parts(&part, 1), durable);
}

}  // namespace tacodca::io
