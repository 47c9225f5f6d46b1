#include "plot/heatmap.h"

#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "plot/font.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::plot {
namespace {

using namespace tacodca::testing;

constexpr unsigned kBrightest = 0xFFFAC8;
constexpr unsigned kRed = 0xFF0000;
constexpr unsigned kPink = 0xFF69B4;

struct Picture {
  int width;
  int height;
  std::vector<unsigned char> rgb;

  /// Pixels of one colour in a quarter of the picture.
  int count(unsigned color, bool right, bool top) const {
    int found = 0;
    for (int y = top ? 0 : height / 2; y < (top ? height / 2 : height); ++y) {
      for (int x = right ? width / 2 : 0; x < (right ? width : width / 2); ++x) {
        const unsigned char* pixel = &rgb[3 * (y * width + x)];
        if (pixel[0] * 0x10000U + pixel[1] * 0x100U + pixel[2] == color) ++found;
      }
    }
    return found;
  }
};

Picture drawn(const std::vector<Heatmap>& panels) {
  const TempDir dir;
  write_heatmaps_png(dir / "plot.png", panels);
  png_image image{.version = PNG_IMAGE_VERSION};
  EXPECT_NE(png_image_begin_read_from_file(&image, (dir / "plot.png").c_str()), 0);
  image.format = PNG_FORMAT_RGB;
  Picture picture{static_cast<int>(image.width), static_cast<int>(image.height),
                  std::vector<unsigned char>(PNG_IMAGE_SIZE(image))};
  EXPECT_NE(png_image_finish_read(&image, nullptr, picture.rgb.data(), 0, nullptr), 0);
  return picture;
}

Heatmap zeros(int columns, int rows) {
  return {columns, rows, std::vector<float>(static_cast<std::size_t>(columns) * rows)};
}

TEST(Plot, TimeRunsRightAndRowsRunUp) {
  const Picture picture = drawn({{2, 2, {0, 1, NAN, 0}}});
  EXPECT_GT(picture.count(kBrightest, /*right=*/false, /*top=*/true), 50000);
  EXPECT_GT(picture.count(kRed, /*right=*/true, /*top=*/false), 50000);
  EXPECT_EQ(picture.count(kBrightest, /*right=*/false, /*top=*/false), 0);
}

TEST(Plot, OneBrightCellSurvivesAnyShrinking) {
  for (Heatmap map : {zeros(4, 16000), zeros(16000, 4)}) {
    map.values[map.rows + 1] = 1;
    const Picture picture = drawn({map});
    EXPECT_GT(picture.count(kBrightest, /*right=*/false, /*top=*/false), 0);
    EXPECT_LT(std::max(picture.width, picture.height), 2100);
  }
}

TEST(Plot, TheOverlayIsDrawnOnItsRowsAndLeavesGaps) {
  Heatmap map = zeros(4, 4);
  map.overlay = {0, 0, NAN, -1};
  const Picture picture = drawn({map});
  EXPECT_GT(picture.count(kPink, /*right=*/false, /*top=*/false), 400);
  EXPECT_EQ(picture.count(kPink, /*right=*/true, /*top=*/false), 0);
}

TEST(Plot, LabelsThatCannotBeDrawnGiveWayToNumbers) {
  Heatmap map = zeros(3, 3);
  const Picture numbered = drawn({map});
  map.row_labels = {"天", "气", "好"};
  EXPECT_TRUE(drawn({map}).rgb == numbered.rgb);
  map.row_labels = {"ə", "é", "ж"};
  EXPECT_FALSE(drawn({map}).rgb == numbered.rgb);
}

TEST(Plot, EmptyFlatAndExtremePanelsStillStack) {
  Heatmap titled = zeros(1, 1);
  titled.title = std::string(5000, '\xE9');
  const std::vector<Heatmap> panels{zeros(0, 80), titled, {1, 2, {NAN, INFINITY}}, {1, 2, {-3e38F, 3e38F}}};
  EXPECT_EQ(drawn(panels).height, 4 * drawn({zeros(1, 1)}).height);
}

TEST(Plot, SizesThatDisagreeAreRefused) {
  EXPECT_TRUE(contains(error_of([] { drawn({{2, 2, {1, 2, 3}}}); }), "2 columns by 2 rows from 3 values"));
  EXPECT_TRUE(contains(error_of([] { drawn({}); }), "nothing to draw"));
}

TEST(Font, EachLetterOfManyScriptsHasAShapeOfItsOwn) {
  std::set<std::vector<std::uint8_t>> shapes;
  for (const char* letter :
       {"天", "e", "é", "ə", "ɹ", "ʃ", "ˈ", "ː", "ɔ", "ɔ̃", "д", "Д", "ї", "λ", "ש", "ب", "ქ"}) {
    EXPECT_EQ(font_covers(letter), !shapes.empty()) << letter;
    EXPECT_TRUE(shapes.insert(render_text(letter, 16).coverage).second) << letter;
  }
}

TEST(Font, MarksSitOnTheirLettersAndArabicIsJoined) {
  EXPECT_EQ(text_width("ɔ̃", 16), text_width("ɔ", 16));
  EXPECT_LT(text_width("a: ببب", 16), text_width("a: ", 16) + 2 * text_width("ب", 16));
}

TEST(Font, HebrewRunsFromTheRight) {
  // U+202D forces the order from left to right.
  EXPECT_EQ(render_text("a של", 16).coverage, render_text("\u202Da לש\u202C", 16).coverage);
}

}  // namespace
}  // namespace tacodca::plot
