#include "plot/canvas.h"

#include <png.h>

#include <algorithm>
#include <stdexcept>

#include "plot/font.h"

namespace tacodca::plot {

static_assert(sizeof(Color) == 3, "libpng reads the pixels as they lie.");

Canvas::Canvas(int width, int height, Color background)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, background) {}

void Canvas::fill(int left, int top, int width, int height, Color color) {
  for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, width_); ++x) {
      pixels_[static_cast<std::size_t>(y) * width_ + x] = color;
    }
  }
}

void Canvas::write(std::string_view text, int x, int y, Anchor anchor, int size, Color color) {
  const TextImage image = render_text(text, size);
  const int start = anchor == Anchor::Start ? 0 : anchor == Anchor::End ? -image.width : -image.width / 2;
  for (int row = 0; row < image.height; ++row) {
    for (int column = 0; column < image.width; ++column) {
      const int along = start + column;
      const int across = row - image.height / 2;
      const int left = x + (anchor == Anchor::Upward ? across : along);
      const int top = y + (anchor == Anchor::Upward ? -along : across);
      const int ink = image.coverage[static_cast<std::size_t>(row) * image.width + column];
      if (ink == 0 || left < 0 || left >= width_ || top < 0 || top >= height_) continue;
      Color& pixel = pixels_[static_cast<std::size_t>(top) * width_ + left];
      const auto blend = [&](int under, int over) {
        return static_cast<std::uint8_t>(under + (over - under) * ink / 255);
      };
      pixel = {blend(pixel.red, color.red), blend(pixel.green, color.green), blend(pixel.blue, color.blue)};
    }
  }
}

std::string Canvas::encode_png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode a PNG: ") + image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace tacodca::plot
