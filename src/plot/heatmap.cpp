#include "plot/heatmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "io/error.h"
#include "io/file.h"
#include "plot/canvas.h"
#include "plot/font.h"

namespace tacodca::plot {
namespace {

using Anchor = Canvas::Anchor;

// In pixels.
constexpr int kLeftMargin = 110;
constexpr int kRightMargin = 130;
constexpr int kTopMargin = 40;
constexpr int kBottomMargin = 58;
constexpr int kMinPlotWidth = 900;
constexpr int kMaxPlotWidth = 1800;
constexpr int kMinPlotHeight = 320;
constexpr int kMaxPlotHeight = 720;
constexpr int kMaxLabelledHeight = 1250;
constexpr int kMaxLabelWidth = 72;
constexpr int kColorBarWidth = 16;
constexpr int kTickLength = 5;
constexpr int kTextSize = 16;
constexpr int kSmallTextSize = 10;

constexpr Color kPaper{255, 255, 255};
constexpr Color kInk{40, 40, 48};
constexpr Color kNotFinite{255, 0, 0};
constexpr Color kOverlay{255, 105, 180};
constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Box {
  int left;
  int top;
  int width;
  int height;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

struct Range {
  double low;
  double high;

  double position(double value) const { return (value - low) / (high - low); }
};

/// Night blue through teal to cream. Brightness rises all the way, so it also reads in grey.
constexpr auto kShades = [] {
  constexpr std::array<Color, 6> kStops{
      {{10, 10, 36}, {36, 52, 124}, {24, 116, 156}, {52, 176, 144}, {184, 216, 96}, {255, 250, 200}}};
  constexpr int kGap = 25;  // Few shades compress well.
  std::array<Color, (kStops.size() - 1) * kGap + 1> shades{};
  for (int index = 0; index < std::ssize(shades); ++index) {
    const Color from = kStops[index / kGap];
    const Color to = kStops[(index + kGap - 1) / kGap];
    const auto mix = [&](int a, int b) {
      return static_cast<std::uint8_t>(a + (b - a) * (index % kGap) / kGap);
    };
    shades[index] = {mix(from.red, to.red), mix(from.green, to.green), mix(from.blue, to.blue)};
  }
  return shades;
}();

Color shade(double position) {
  return kShades[std::min(static_cast<std::size_t>(position * kShades.size()), kShades.size() - 1)];
}

Range value_range(const Heatmap& map) {
  Range range{kInfinity, -kInfinity};
  for (const double value : map.values) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  if (range.low > range.high) return {0, 1};
  if (range.low == range.high) return {std::min(range.low, 0.0), range.high > 0 ? range.high : 1};
  return range;
}

/// At most `count` + 1 multiples of 1, 2 or 5 times a power of ten.
std::vector<double> ticks_in(Range range, int count, double smallest_step = 0) {
  const double rough = std::max((range.high - range.low) / count, smallest_step);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    if (factor * power >= rough) step = factor * power;
  }
  std::vector<double> ticks;
  const double first = std::ceil(range.low / step - 1e-6);
  for (int index = 0; index <= count && (first + index - 1e-6) * step <= range.high; ++index) {
    ticks.push_back((first + index) * step);
  }
  return ticks;
}

std::string tick_text(double value) { return fmt::format("{:.6g}", value); }

/// The font size at which every row gets its label, or 0 if numbers are to be shown.
int row_label_size(const Heatmap& map) {
  if (map.row_labels.empty() || map.rows * kSmallTextSize > kMaxLabelledHeight) return 0;
  int unreadable = 0;
  int widest = 0;
  for (const std::string& label : map.row_labels) {
    if (!font_covers(label)) ++unreadable;
    widest = std::max(widest, text_width(label, kTextSize));
  }
  if (unreadable * 10 > map.rows) return 0;
  if (map.rows * kTextSize <= kMaxPlotHeight && widest <= kMaxLabelWidth) return kTextSize;
  return widest * kSmallTextSize <= kMaxLabelWidth * kTextSize ? kSmallTextSize : 0;
}

int plot_height(const Heatmap& map) {
  if (const int size = row_label_size(map)) return std::max(kMinPlotHeight, map.rows * size);
  return std::clamp(std::min(map.rows, kMaxPlotHeight) * 2, kMinPlotHeight, kMaxPlotHeight);
}

struct Cells {
  std::int64_t begin;
  std::int64_t end;
};

/// Never empty, and every cell is under some pixel.
Cells cells_under(std::int64_t pixel, int pixels, int cells) {
  const std::int64_t begin = pixel * cells / pixels;
  return {begin, std::max(begin + 1, (pixel + 1) * cells / pixels)};
}

/// Infinity if any of them is not finite.
float largest_in(const Heatmap& map, Cells columns, Cells rows) {
  float largest = -kInfinity;
  for (std::int64_t column = columns.begin; column < columns.end; ++column) {
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      const float value = map.values[column * map.rows + row];
      largest = std::max(largest, std::isfinite(value) ? value : kInfinity);
    }
  }
  return largest;
}

/// The pixel after the last that shows the same cells as `pixel`.
int end_of_block(std::int64_t pixel, int pixels, int cells) {
  return static_cast<int>((cells_under(pixel, pixels, cells).end * pixels + cells - 1) / cells);
}

void draw_cells(Canvas& canvas, const Heatmap& map, Box box, Range range) {
  for (int y = 0, y_end = 0; y < box.height; y = y_end) {
    y_end = end_of_block(y, box.height, map.rows);
    const Cells rows = cells_under(y, box.height, map.rows);
    for (int x = 0, x_end = 0; x < box.width; x = x_end) {
      x_end = end_of_block(x, box.width, map.columns);
      const float value = largest_in(map, cells_under(x, box.width, map.columns), rows);
      const Color color = std::isfinite(value) ? shade(range.position(value)) : kNotFinite;
      canvas.fill(box.left + x, box.bottom() - y_end, x_end - x, y_end - y, color);
    }
  }
}

int y_of_row(double row, const Heatmap& map, Box box) {
  return box.bottom() - 1 - static_cast<int>((row + 0.5) * box.height / map.rows);
}

void draw_overlay(Canvas& canvas, const Heatmap& map, Box box) {
  std::optional<int> last_y;
  for (int x = 0; x < box.width; ++x) {
    const double row = map.overlay[cells_under(x, box.width, map.columns).begin];
    if (row >= 0 && row < map.rows - 0.5) {
      const int y = y_of_row(row, map, box);
      const int from = last_y.value_or(y);
      canvas.fill(box.left + x, std::min(from, y), 1, std::abs(from - y) + 1, kOverlay);
      last_y = y;
    } else {
      last_y.reset();
    }
  }
}

void draw_frame(Canvas& canvas, Box box) {
  canvas.fill(box.left - 1, box.top - 1, box.width + 2, box.height + 2, kInk);
  canvas.fill(box.left, box.top, box.width, box.height, kPaper);
}

void draw_x_axis(Canvas& canvas, const Heatmap& map, Box box) {
  const Range range{0, map.columns * map.x_scale};
  for (const double tick : ticks_in(range, 10, map.x_scale)) {
    const int x = box.left + static_cast<int>(range.position(tick) * box.width);
    canvas.fill(x, box.bottom(), 1, kTickLength, kInk);
    canvas.write(tick_text(tick), x, box.bottom() + 17, Anchor::Middle, kTextSize, kInk);
  }
  canvas.write(map.x_label, box.left + box.width / 2, box.bottom() + 40, Anchor::Middle, kTextSize, kInk);
}

void draw_y_axis(Canvas& canvas, const Heatmap& map, Box box) {
  const auto mark = [&](double row, std::string_view text, int size) {
    const int y = y_of_row(row, map, box);
    canvas.fill(box.left - kTickLength, y, kTickLength, 1, kInk);
    canvas.write(text, box.left - kTickLength - 3, y, Anchor::End, size, kInk);
  };
  if (const int size = row_label_size(map)) {
    for (int row = 0; row < map.rows; ++row) mark(row, map.row_labels[row], size);
  } else {
    for (const double tick : ticks_in({0, map.rows - 1.0}, 8, 1)) mark(tick, tick_text(tick), kTextSize);
  }
  canvas.write(map.y_label, 16, box.top + box.height / 2, Anchor::Upward, kTextSize, kInk);
}

void draw_color_bar(Canvas& canvas, Box bar, Range range) {
  draw_frame(canvas, bar);
  for (int y = 0; y < bar.height; ++y) {
    canvas.fill(bar.left, bar.bottom() - 1 - y, bar.width, 1, shade(y / (bar.height - 1.0)));
  }
  for (const double tick : ticks_in(range, 7)) {
    const int y = bar.bottom() - 1 - static_cast<int>(range.position(tick) * (bar.height - 1));
    canvas.fill(bar.right(), y, kTickLength, 1, kInk);
    canvas.write(tick_text(tick), bar.right() + kTickLength + 3, y, Anchor::Start, kTextSize, kInk);
  }
}

/// A long title is set smaller, and then cut.
void draw_title(Canvas& canvas, std::string title, Box box) {
  const int room = box.width + kRightMargin;
  const int size = text_width(title, kTextSize) <= room ? kTextSize : kSmallTextSize;
  while (text_width(title, size) > room) {
    std::size_t end = title.size() * 9 / 10;
    while (end > 0 && (title[end] & 0xC0) == 0x80) --end;
    title.replace(end, std::string::npos, "…");
  }
  canvas.write(title, box.left, box.top - 18, Anchor::Start, size, kInk);
}

void draw_panel(Canvas& canvas, const Heatmap& map, Box box) {
  draw_title(canvas, map.title, box);
  draw_frame(canvas, box);
  if (map.values.empty()) return;
  const Range range = value_range(map);
  draw_cells(canvas, map, box, range);
  if (!map.overlay.empty()) draw_overlay(canvas, map, box);
  draw_x_axis(canvas, map, box);
  draw_y_axis(canvas, map, box);
  draw_color_bar(canvas, {box.right() + 14, box.top, kColorBarWidth, box.height}, range);
}

void check_sizes(const Heatmap& map) {
  if (map.columns >= 0 && map.rows >= 0 && std::ssize(map.values) == std::int64_t{map.columns} * map.rows &&
      (map.row_labels.empty() || std::ssize(map.row_labels) == map.rows) &&
      (map.overlay.empty() || std::ssize(map.overlay) == map.columns) && map.x_scale > 0 &&
      std::isfinite(map.x_scale)) {
    return;
  }
  throw io::InputError(fmt::format(
      "cannot draw {} columns by {} rows from {} values, {} row labels, {} "
      "overlay points and an x_scale of {}",
      map.columns, map.rows, map.values.size(), map.row_labels.size(), map.overlay.size(), map.x_scale));
}

}  // namespace

std::string encode_heatmaps_png(std::span<const Heatmap> panels) {
  if (panels.empty()) throw io::InputError("there is nothing to draw");
  int width = kMinPlotWidth;
  int height = 0;
  for (const Heatmap& map : panels) {
    check_sizes(map);
    width = std::clamp(map.columns, width, kMaxPlotWidth);
    height += kTopMargin + plot_height(map) + kBottomMargin;
  }

  Canvas canvas(kLeftMargin + width + kRightMargin, height, kPaper);
  int top = 0;
  for (const Heatmap& map : panels) {
    const Box box{kLeftMargin, top + kTopMargin, width, plot_height(map)};
    draw_panel(canvas, map, box);
    top = box.bottom() + kBottomMargin;
  }
  return canvas.encode_png();
}

void write_heatmaps_png(const std::filesystem::path& path, std::span<const Heatmap> panels) {
  io::write_file_atomically(path, encode_heatmaps_png(panels), /*durable=*/false);
}

}  // namespace tacodca::plot
