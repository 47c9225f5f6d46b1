#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tacodca::plot {

/// One panel of a picture, such as a spectrogram or an alignment.
struct Heatmap {
  int columns = 0;
  int rows = 0;
  std::vector<float> values;  ///< [columns, rows]. Row 0 is drawn at the bottom; NaN and infinity in red.
  std::string title;
  std::string x_label;
  std::string y_label;
  double x_scale = 1;  ///< Axis units per column.
  /// Optional, one per row. Numbers are shown instead when these do not fit or the font lacks their letters.
  std::vector<std::string> row_labels;
  /// Optional, a row for each column, drawn as a thin line. Negative or NaN leaves a gap.
  std::vector<float> overlay;
};

/// Stacks the panels, each with axes and a colour bar. Where cells share a pixel the largest is shown,
/// so a one-cell ridge stays visible at any size.
std::string encode_heatmaps_png(std::span<const Heatmap> panels);
void write_heatmaps_png(const std::filesystem::path& path, std::span<const Heatmap> panels);

}  // namespace tacodca::plot
