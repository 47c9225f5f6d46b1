#include "io/text_stream.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "io/encoding.h"
#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::io {

void TextStream::read_more() {
  constexpr std::size_t kMaxHeldBytes = std::size_t{16} << 20;
  std::array<char, 1 << 16> block{};
  const ssize_t count = read(descriptor_, block.data(), block.size());
  if (count < 0 && errno == EINTR) return;
  if (count < 0) throw InputError(name_, std::string("cannot be read: ") + std::strerror(errno));
  held_.append(block.data(), count);
  if (held_.size() > kMaxHeldBytes)
    throw InputError(name_, "has over 16 MiB that cannot be cut; speak it in parts");
  ended_ = count == 0;
}

std::size_t TextStream::ready_bytes() const {
  constexpr std::string_view kCuts = " \t\n";  // Not a carriage return, which may be half of a line end.
  if (ended_) return held_.size();
  const std::size_t words = held_.find_last_of(kCuts) + 1;
  if (encoding_ == "UTF-8") return words;
  // The start says what the text is. XML and HTML may yet declare an encoding.
  const bool is_plain = !held_.starts_with("<?") && !held_.starts_with("<!") && !held_.starts_with("<html");
  const std::string marked = marked_encoding(held_);
  const bool is_utf8 =
      marked.empty() ? encoding_ == "utf-8" || (encoding_ == "auto" && is_plain) : marked == "UTF-8";
  return is_utf8 ? words : 0;
}

std::optional<std::string> TextStream::next() {
  std::size_t ready = ready_bytes();
  for (; ready == 0 && !ended_; ready = ready_bytes()) read_more();
  if (ready == 0) return std::nullopt;
  const std::string_view bytes = std::string_view(held_).substr(0, ready);
  std::string text = decode_text(bytes, name_, encoding_, setting_, line_);
  if (!marked_encoding(bytes).empty()) setting_.clear();
  encoding_ = "UTF-8";
  line_ += std::ranges::count(text, '\n');
  held_.erase(0, ready);
  return text;
}

}  // namespace tacodca::io
