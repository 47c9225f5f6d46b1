#include "bench/bench.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include "check/plan.h"
#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"
#include "io/error.h"
#include "ops/runtime.h"

namespace tacodca::cli {
namespace {

class Bench : public Command {
 public:
  std::string name() const override { return "bench"; }
  std::string summary() const override { return "Time training, synthesis or feature extraction"; }
  std::string example() const override { return R"(--size small --frames 260 --tokens 45 -r 3)"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {{"--work",
             &work_,
             "What to time (default: step)",
             "WORK",
             false,
             {"step", "vocoder", "speech", "epoch", "features"}},
            {"--size", &options_.size, "The model (default: full)", "SIZE", false, {"tiny", "small", "full"}},
            {"--precision",
             &options_.precision,
             "Default: fp32; int8 is for speech",
             "TYPE",
             false,
             {"fp32", "bf16", "fp16", "int8"}},
            {"--batch",
             &batch_size_,
             "Clips in a batch (default: 16, and 1 for speech)",
             "N",
             false,
             {},
             {1, 1024}},
            {"--tokens", &options_.tokens, "Of each clip (default: 100)", "N", false, {}, {1, 100'000}},
            {"--frames", &options_.frames, "Of each clip (default: 564)", "N", false, {}, {1, 1'000'000}},
            {"-r", &options_.r, "Frames per decoder step (default: 2)", "N", false, {}, {1, 32}},
            {"--repeats", &options_.repeats, "Timed runs (default: 3)", "N", false, {}, {1, 10'000}},
            {"--fused-only", &fused_only_, "Check a step against the reference path, but do not time that"},
            {"--no-graphs", &no_graphs_, "On a GPU, launch each kernel by itself"},
            {"--recipe", &recipe_, "The corpus and settings, for epoch and features", "RECIPE"},
            set_option(options_.overrides)};
  }

  Status run(const Common& common) override {
    const distributed::Group group = distributed::Group::join(config::TrainSettings().rank_timeout_seconds);
    options_.device = common.device;
    const bench::Timings timings = measure(group, common.threads);
    if (!group.is_main()) return kSuccess;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    if (common.json) {
      print_json({{"seconds", timings.seconds},
                  {"reference_seconds", timings.reference_seconds},
                  {"frames", timings.frames},
                  {"difference", timings.difference},
                  {"waiting_share", timings.waiting_share},
                  {"peak_bytes", usage.ru_maxrss * 1024},
                  {"device", ops::describe_device(common.device)},
                  {"ranks", group.size()}});
      return kSuccess;
    }
    io::print("device {}\n", ops::describe_device(common.device));
    if (recipe_.empty())
      io::print("the result differs from the reference path's by {:.1e} of its norm\n", timings.difference);
    const double fused = print_row(work_, timings.seconds, timings.frames);
    if (!timings.reference_seconds.empty()) {
      io::print("fused is {:.2f} times as fast\n",
                print_row("reference", timings.reference_seconds, timings.frames) / fused);
    }
    if (work_ == "epoch")
      io::print("{:.2f}% of the time was spent waiting for data\n", 100 * timings.waiting_share);
    io::print("peak memory {} MB\n", usage.ru_maxrss / 1024);
    return kSuccess;
  }

 private:
  bench::Timings measure(const distributed::Group& group, int threads) {
    options_.reference = !fused_only_;
    options_.graphs = !no_graphs_;
    options_.batch_size = batch_size_ > 0 ? batch_size_ : (work_ == "speech" ? 1 : 16);
    if (recipe_.empty() == (work_ == "epoch" || work_ == "features")) {
      throw io::InputError("--recipe goes with --work epoch or --work features, and they need it");
    }
    if (work_ == "step") return bench::training_step(options_, group);
    if (work_ == "vocoder") return bench::vocoder_step(options_);
    if (work_ == "speech") return bench::speech(options_);
    const config::Recipe recipe = corpus::plan_run(recipe_, options_.overrides, threads).recipe();
    return work_ == "epoch" ? bench::training_epoch(recipe, options_, threads)
                            : bench::features(recipe, options_.repeats);
  }

  /// Returns the median.
  static double print_row(const std::string& label, const std::vector<double>& sorted, double frames) {
    const double median = (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
    io::print("{:<10} {:.4f} s (from {:.4f} to {:.4f}), {:.0f} frames/s\n", label, median, sorted.front(),
              sorted.back(), frames / median);
    return median;
  }

  std::string work_ = "step";
  bench::Options options_;
  int batch_size_ = 0;
  bool fused_only_ = false;
  bool no_graphs_ = false;
  std::string recipe_;
};

}  // namespace

Command& bench_command() {
  static Bench command;
  return command;
}

}  // namespace tacodca::cli
