#include "io/text_stream.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "io/encoding.h"
#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::io {

std::optional<std::string> TextStream::next() {
  constexpr std::size_t kMostHeldBytes = std::size_t{64} << 20;
  std::array<char, 1 << 16> block{};
  while (!ended_) {
    const ssize_t count = read(descriptor_, block.data(), block.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw InputError(name_, std::string("cannot be read: ") + std::strerror(errno));
    held_.append(block.data(), count);
    if (held_.size() > kMostHeldBytes)
      throw InputError(name_, "has over 64 MiB that cannot be cut; speak it in parts");
    ended_ = count == 0;

    const auto mark = find_byte_order_mark(held_);
    const bool is_wide = held_.find('\0') != std::string::npos || (mark && mark->encoding != "UTF-8");
    // Not at a carriage return, which may be half of a line end.
    const std::size_t last = encoding_ != "auto" || is_wide ? std::string::npos : held_.find_last_of(" \t\n");
    const std::size_t whole = ended_ ? held_.size() : last + 1;
    if (whole == 0) continue;
    std::string text = decode_text(std::string_view(held_).substr(0, whole), name_, encoding_);
    held_.erase(0, whole);
    return text;
  }
  return std::nullopt;
}

}  // namespace tacodca::io
