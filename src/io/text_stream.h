#pragma once

#include <optional>
#include <string>

namespace tacodca::io {

/// Text from a pipe or a terminal as it comes, decoded as decode_text does.
class TextStream {
 public:
  TextStream(int descriptor, std::string name, std::string encoding)
      : descriptor_(descriptor), name_(std::move(name)), encoding_(std::move(encoding)) {}

  /// Waits for more, and returns it up to the last white space; nothing at the end.
  /// Text in a named encoding, or in UTF-16 or UTF-32, can be cut only at its end, and comes whole.
  std::optional<std::string> next();

 private:
  int descriptor_;
  std::string name_;
  std::string encoding_;
  std::string held_;
  bool ended_ = false;
};

}  // namespace tacodca::io
