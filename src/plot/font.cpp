#include "plot/font.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include <hb-ft.h>
#include <unicode/ubidi.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

asm(".pushsection .rodata\n"
    "tacodca_font_begin: .incbin \"" TACODCA_FONT_FILE
    "\"\n"
    "tacodca_font_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const FT_Byte tacodca_font_begin[], tacodca_font_end[];

namespace tacodca::plot {
namespace {

/// FreeType and HarfBuzz count in 64ths of a pixel.
constexpr int kSubpixels = 64;

template <class Object, class Result>
auto owned(Object* object, Result (*release)(Object*)) {
  return std::unique_ptr<Object, Result (*)(Object*)>(object, release);
}

/// Each thread has its own, as FreeType demands.
FT_Face face_of_size(int size) {
  thread_local const auto library = [] {
    FT_Library made = nullptr;
    FT_Init_FreeType(&made);
    return owned(made, FT_Done_FreeType);
  }();
  thread_local const auto face = [] {
    FT_Face made = nullptr;
    if (FT_New_Memory_Face(library.get(), tacodca_font_begin, tacodca_font_end - tacodca_font_begin, 0,
                           &made) != 0)
      throw std::runtime_error("cannot load the font for pictures");
    return owned(made, FT_Done_Face);
  }();
  FT_Set_Pixel_Sizes(face.get(), 0, size);
  return face.get();
}

struct PlacedGlyph {
  unsigned index;
  int x;
  int y;  ///< Upwards from the baseline.
};

struct ShapedLine {
  std::vector<PlacedGlyph> glyphs;
  int width = 0;
};

/// ICU orders the runs of each direction, and HarfBuzz joins letters and places their marks.
ShapedLine shape_line(std::string_view text, FT_Face face) {
  std::u16string units(text.size(), 0);
  UErrorCode status = U_ZERO_ERROR;
  int length = 0;
  u_strFromUTF8WithSub(units.data(), std::ssize(units), &length, text.begin(), std::ssize(text), 0xFFFD,
                       nullptr, &status);
  std::ranges::replace_if(units, [](char16_t unit) { return unit < ' '; }, u' ');
  const auto order = owned(ubidi_open(), ubidi_close);
  ubidi_setPara(order.get(), units.data(), length, UBIDI_DEFAULT_LTR, nullptr, &status);

  const auto font = owned(hb_ft_font_create_referenced(face), hb_font_destroy);
  ShapedLine line;
  int pen = 0;
  for (int run = 0; run < ubidi_countRuns(order.get(), &status); ++run) {
    int start = 0;
    int count = 0;
    const bool is_right_to_left = ubidi_getVisualRun(order.get(), run, &start, &count) == UBIDI_RTL;
    const auto buffer = owned(hb_buffer_create(), hb_buffer_destroy);
    hb_buffer_add_utf16(buffer.get(), reinterpret_cast<const std::uint16_t*>(units.data()), length, start,
                        count);
    hb_buffer_set_direction(buffer.get(), is_right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_guess_segment_properties(buffer.get());
    hb_shape(font.get(), buffer.get(), nullptr, 0);
    unsigned glyphs = 0;
    const hb_glyph_info_t* infos = hb_buffer_get_glyph_infos(buffer.get(), &glyphs);
    const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer.get(), nullptr);
    for (unsigned at = 0; at < glyphs; ++at) {
      line.glyphs.push_back({infos[at].codepoint, (pen + places[at].x_offset + kSubpixels / 2) / kSubpixels,
                             places[at].y_offset / kSubpixels});
      pen += places[at].x_advance;
    }
  }
  line.width = (pen + kSubpixels - 1) / kSubpixels;
  return line;
}

}  // namespace

TextImage render_text(std::string_view text, int size) {
  FT_Face face = face_of_size(size);
  const ShapedLine line = shape_line(text, face);
  TextImage image{line.width + 1, 2 * size};
  image.coverage.resize(static_cast<std::size_t>(image.width) * image.height);
  const int baseline = size + size / 3;
  for (const PlacedGlyph& glyph : line.glyphs) {
    if (FT_Load_Glyph(face, glyph.index, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT) != 0) continue;
    const FT_Bitmap& bitmap = face->glyph->bitmap;
    const int left = glyph.x + face->glyph->bitmap_left;
    const int top = baseline - glyph.y - face->glyph->bitmap_top;
    for (int y = std::max(top, 0); y < std::min<int>(top + bitmap.rows, image.height); ++y) {
      for (int x = std::max(left, 0); x < std::min<int>(left + bitmap.width, image.width); ++x) {
        std::uint8_t& ink = image.coverage[static_cast<std::size_t>(y) * image.width + x];
        ink = std::max(ink, bitmap.buffer[(y - top) * bitmap.pitch + x - left]);
      }
    }
  }
  return image;
}

int text_width(std::string_view text, int size) { return shape_line(text, face_of_size(size)).width; }

bool font_covers(std::string_view text) {
  return std::ranges::count(shape_line(text, face_of_size(1)).glyphs, 0U, &PlacedGlyph::index) == 0;
}

}  // namespace tacodca::plot
