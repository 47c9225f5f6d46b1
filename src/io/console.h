#pragma once

// All that the program says goes through here, so that a file's name or text cannot drive the terminal, and a
// closed pipe cannot end a job.

#include <fmt/format.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace tacodca::io {

/// Writes each control character but tab and line feed as JSON does: \u001b.
std::string escape_controls(std::string_view text);

/// Writes the text through escape_controls(), and flushes. A failure is left in the stream's error flag.
void write_text(std::FILE* stream, std::string_view text);

/// Prints results, on stdout.
template <class... Arguments>
void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write_text(stdout, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Prints progress, warnings and errors, on stderr.
template <class... Arguments>
void log(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write_text(stderr, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Opens /dev/null on each of descriptors 0 to 2 that is closed. Otherwise the next file opened would take
/// its place, and receive what is printed.
void fill_standard_descriptors();

}  // namespace tacodca::io
