#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::plot {

struct Color {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
};

/// An RGB picture, (0, 0) at the top left. Whatever falls outside it is dropped.
class Canvas {
 public:
  /// How text is placed along its direction of writing. `Upward` is centred, and reads from bottom to top.
  enum class Anchor { Start, Middle, End, Upward };

  Canvas(int width, int height, Color background);

  void fill(int left, int top, int width, int height, Color color);
  /// Across its direction of writing, the text is centred on (x, y). `size` is the font's.
  void write(std::string_view text, int x, int y, Anchor anchor, int size, Color color);
  std::string encode_png() const;

 private:
  int width_;
  int height_;
  std::vector<Color> pixels_;
};

}  // namespace tacodca::plot
