#pragma once

#include <string_view>
#include <vector>

namespace tacodca::io {

/// A bitmap font for plots: ASCII and lower-case Russian. The last two rows are for descenders.
inline constexpr int kGlyphWidth = 5;
inline constexpr int kGlyphHeight = 9;
inline constexpr int kGlyphAdvance = 6;
inline constexpr int kMissingGlyph = 95;  ///< An empty box.

/// One glyph for each code point. An accented letter gets that of its base letter.
std::vector<int> glyphs_of(std::string_view text);

bool glyph_has_ink(int glyph, int x, int y);

}  // namespace tacodca::io
