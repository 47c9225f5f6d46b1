#include "report/steps.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string_view>

#include "report/lines.h"

namespace tacodca::report {
namespace {

constexpr std::size_t kMaxStages = 100;
constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

struct StepLine {
  std::int64_t step = -1;
  double loss = kAbsent;
  double grad_norm = kAbsent;
  double loss_scale = kAbsent;
  double learning_rate = kAbsent;
  bool skipped = false;
  int r = 0;
  int batch_size = 0;
};

/// `value` runs on to the end of the line. A null leaves the field as it was.
void set_field(StepLine& line, std::string_view key, std::string_view value) {
  const auto parse = [&](auto& field) { std::from_chars(value.data(), value.data() + value.size(), field); };
  if (key == "step") parse(line.step);
  if (key == "loss") parse(line.loss);
  if (key == "grad_norm") parse(line.grad_norm);
  if (key == "loss_scale") parse(line.loss_scale);
  if (key == "learning_rate") parse(line.learning_rate);
  if (key == "skipped") line.skipped = value.starts_with("true");
  if (key == "r") parse(line.r);
  if (key == "batch_size") parse(line.batch_size);
}

/// Reads the numbers that come before any nested object. The whole log is read after every evaluation, which
/// is too often to build a JSON tree for each line.
StepLine scan_step_line(std::string_view text) {
  StepLine line;
  if (!text.starts_with('{') || !(text.ends_with('}') || text.ends_with("}\r"))) return line;
  for (std::size_t open = text.find('"'); open != std::string_view::npos;) {
    const std::size_t close = text.find('"', open + 1);
    if (close == std::string_view::npos) break;
    std::size_t value = close + 1;
    while (text[value] == ':' || text[value] == ' ') ++value;  // The closing brace ends this at the latest.
    if (text[value] == '{') break;
    set_field(line, text.substr(open + 1, close - open - 1), text.substr(value));
    open = text.find('"', value);
  }
  return line;
}

bool starts_a_stage(const StepLine& line, const std::vector<Stage>& stages) {
  return line.r > 0 &&
         (stages.empty() || stages.back().r != line.r || stages.back().batch_size != line.batch_size);
}

}  // namespace

StepHistory read_steps(const std::filesystem::path& metrics) {
  StepHistory history;
  for_each_line(metrics, [&](std::string_view text) {
    const StepLine line = scan_step_line(text);
    if (line.step < 0) return;
    history.last_step = std::max(history.last_step, line.step);
    history.loss.add(line.step, line.loss);
    history.grad_norm.add(line.step, line.grad_norm);
    history.loss_scale.add(line.step, line.loss_scale);
    history.learning_rate.add(line.step, line.learning_rate);
    if (line.skipped) history.skipped.add(line.step, 1);
    if (starts_a_stage(line, history.stages)) {
      if (history.stages.size() == kMaxStages) history.stages.pop_back();
      history.stages.push_back({line.step, line.r, line.batch_size});
    }
  });
  return history;
}

}  // namespace tacodca::report
