#include "io/console.h"

#include <fcntl.h>
#include <unistd.h>

namespace tacodca::io {

std::string escape_controls(std::string_view text) {
  std::string escaped;
  for (const unsigned char byte : text) {
    const bool c1 = byte >= 0x80 && byte < 0xA0 && escaped.ends_with('\xC2');  // U+0080 to U+009F.
    if (c1) escaped.pop_back();
    if (c1 || byte == 0x7F || (byte < ' ' && byte != '\n' && byte != '\t')) {
      escaped += fmt::format("\\u{:04x}", byte);
    } else {
      escaped += static_cast<char>(byte);
    }
  }
  return escaped;
}

void write_text(std::FILE* stream, std::string_view text) {
  std::fputs(escape_controls(text).c_str(), stream);
  std::fflush(stream);
}

void fill_standard_descriptors() {
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = ::open("/dev/null", O_RDWR);
  ::close(descriptor);
}

}  // namespace tacodca::io
