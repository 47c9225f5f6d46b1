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
  /// Text in another encoding than UTF-8 comes whole at its end.
  std::optional<std::string> next();

 private:
  void read_more();
  std::size_t ready_bytes() const;

  int descriptor_;
  std::string name_;
  std::string encoding_;
  std::string held_;
  std::string setting_ = "--encoding";  // Empty once a byte-order mark has overruled it.
  long line_ = 1;
  bool ended_ = false;
};

}  // namespace tacodca::io
