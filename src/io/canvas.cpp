#include "io/canvas.h"

#include <png.h>

#include <algorithm>
#include <stdexcept>

#include "io/font.h"

namespace tacodca::io {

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

int Canvas::text_width(std::string_view text, int scale) {
  return static_cast<int>(glyphs_of(text).size()) * kGlyphAdvance * scale;
}

void Canvas::write(std::string_view text, int x, int y, Anchor anchor, int scale, Color color) {
  const int width = text_width(text, scale);
  int pen = -width / 2;
  if (anchor == Anchor::Start) pen = 0;
  if (anchor == Anchor::End) pen = -width;

  for (const int glyph : glyphs_of(text)) {
    for (int row = 0; row < kGlyphHeight; ++row) {
      for (int column = 0; column < kGlyphWidth; ++column) {
        if (!glyph_has_ink(glyph, column, row)) continue;
        const int along = pen + column * scale;
        const int across = (row - kGlyphHeight / 2) * scale;
        if (anchor == Anchor::Upward) {
          fill(x + across, y - along, scale, scale, color);
        } else {
          fill(x + along, y + across, scale, scale, color);
        }
      }
    }
    pen += kGlyphAdvance * scale;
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

}  // namespace tacodca::io
