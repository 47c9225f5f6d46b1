#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tacodca::plot {

// Text for pictures, in DejaVu Sans. The font is compiled in, so pictures need no file and look the same
// everywhere. `size` is the font's, in pixels. Any bytes may be given, from any thread.

/// One line of text, centred on the middle row.
struct TextImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> coverage;  ///< [height, width]; 255 is solid ink.
};

TextImage render_text(std::string_view text, int size);
int text_width(std::string_view text, int size);

/// False if some of it would be drawn as empty boxes, as Chinese would.
bool font_covers(std::string_view text);

}  // namespace tacodca::plot
