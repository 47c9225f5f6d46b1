#include <fmt/format.h>

#include "cli/command.h"
#include "cli/output.h"
#include "train/benchmark.h"

namespace tacodca::cli {
namespace {

class Bench : public Command {
 public:
  std::string name() const override { return "bench"; }
  std::string summary() const override { return "Time a training step on the fused path and on the reference path"; }
  std::string example() const override { return R"(--size small --frames 260 --tokens 45 -r 3)"; }

  std::vector<Option> options() override {
    return {{"--size", &options_.size, "The model (default: full)", "SIZE", false, {"tiny", "small", "full"}},
            {"--precision", &options_.precision, "Default: fp32", "TYPE", false, {"fp32", "bf16", "fp16"}},
            {"--batch", &options_.batch_size, "Clips in a batch (default: 16)", "N", false, {}, {1, 1024}},
            {"--tokens", &options_.tokens, "Of each clip (default: 100)", "N", false, {}, {1, 10'000}},
            {"--frames", &options_.frames, "Of each clip (default: 564)", "N", false, {}, {1, 100'000}},
            {"-r", &options_.r, "Frames per decoder step (default: 2)", "N", false, {}, {1, 32}},
            {"--repeats", &options_.repeats, "Timed steps on each path (default: 3)", "N", false, {}, {1, 10'000}},
            {"--fused-only", &fused_only_, "Check against the reference path, but do not time it"}};
  }

  Status run(const Common& common) override {
    options_.reference = !fused_only_;
    const train::BenchmarkResult result = train::benchmark_training_step(options_);
    if (common.json) {
      print_json({{"gradient_difference", result.gradient_difference},
                  {"fused_seconds", result.fused_seconds},
                  {"reference_seconds", result.reference_seconds}});
      return kSuccess;
    }
    fmt::print("the gradients of the two paths differ by {:.1e} of their norm\n", result.gradient_difference);
    const double fused = print_row("fused", result.fused_seconds);
    if (options_.reference) {
      fmt::print("fused is {:.2f} times as fast\n", print_row("reference", result.reference_seconds) / fused);
    }
    return kSuccess;
  }

 private:
  /// Returns the median.
  double print_row(const char* path, const std::vector<double>& sorted) const {
    const double median = (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
    fmt::print("{:<10} {:.4f} s a step (from {:.4f} to {:.4f}), {:.0f} frames/s\n", path, median, sorted.front(),
               sorted.back(), options_.batch_size * options_.frames / median);
    return median;
  }

  train::BenchmarkOptions options_;
  bool fused_only_ = false;
};

}  // namespace

Command& bench_command() {
  static Bench command;
  return command;
}

}  // namespace tacodca::cli
