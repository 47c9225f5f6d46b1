#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace tacodca::io {

/// The bytes of a file or pipe. Throws InputError if it is unreadable or longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// The first `count` bytes of a file, or all of a shorter one.
std::string read_file_start(const std::filesystem::path& path, std::size_t count);

/// Throws the InputError that writing `path` would, so that long work is not done in vain. It changes
/// nothing.
void require_writable(const std::filesystem::path& path);

/// The path made absolute, with its symbolic links resolved, whether or not the file exists yet.
std::filesystem::path resolved_path(const std::filesystem::path& path);

/// Waits until the renames in a folder are on the disk.
void sync_folder(const std::filesystem::path& folder);

/// Replaces a file so that a reader, or a crash, sees either the old content or all of the new.
/// Makes the folders above it, and follows a symbolic link. A device or pipe is written in place.
/// An output that a command has declared appears only at its commit (io/outputs.h).
/// With `durable` false the disk is not waited for, which suits files that can be made again.
///
/// Throws InputError for a path that cannot be written, and std::runtime_error when the disk fails or fills.
void write_file_atomically(const std::filesystem::path& path, std::string_view bytes, bool durable = true);
void write_file_atomically(const std::filesystem::path& path,
                           std::span<const std::span<const std::byte>> parts, bool durable = true);

using ByteSink = std::function<void(std::string_view)>;
/// The same for content that `produce` hands over as it makes it. If that throws, the old file stays.
void stream_file_atomically(const std::filesystem::path& path,
                            const std::function<void(const ByteSink&)>& produce, bool durable = true);

using ByteOverwriter = std::function<void(std::size_t offset, std::string_view)>;
/// The same for content whose header is known last. The ByteOverwriter is empty for a device or pipe.
void stream_seekable_file_atomically(
    const std::filesystem::path& path,
    const std::function<void(const ByteSink&, const ByteOverwriter&)>& produce, bool durable = true);

}  // namespace tacodca::io
