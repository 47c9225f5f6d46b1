#include "tasks/train.h"

#include <csignal>

#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"
#include "tasks/request.h"

namespace tacodca::cli {
namespace {

volatile std::sig_atomic_t stop_requested = 0;

/// A second Ctrl-C ends the program at once. Schedulers repeat SIGTERM, so that one stays caught.
void request_stop(int signal) {
  stop_requested = 1;
  if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
}

class Train : public Command {
 public:
  std::string name() const override { return "train"; }
  std::string summary() const override { return "Train a voice, continue a run, or fine-tune"; }
  std::string example() const override { return R"(voice.toml --out runs/voice --set train.precision=fp16)"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {
        {"RECIPE", &recipe_, "A TOML recipe"},
        {"-o,--out", &folder_, "The run folder", "RUN", true},
        {"--resume", &resume_, "Continue from the newest checkpoint there, if there is one"},
        {"--from", &from_, "Start from the weights of this model", "MODEL"},
        {"--vocoder-only", &vocoder_only_, "Train only a vocoder, for the voice of --from or else of --out"},
        {"--stop-after",
         &stop_after_,
         "Save and stop at this step, keeping the schedule; later stages' steps count on from train.steps",
         "STEP",
         false,
         {},
         {1, 1e15}},
        set_option(overrides_)};
  }

  Status run(const Common& common) override {
    // Neither a reader that leaves nor a terminal that closes ends days of work.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGHUP, SIG_IGN);
    const tasks::TrainOptions options{.folder = folder_,
                                      .resume = resume_,
                                      .from = from_,
                                      .threads = common.threads,
                                      .device = common.device,
                                      .should_stop =
                                          [&](std::int64_t step) {
                                            return stop_requested != 0 ||
                                                   (stop_after_ > 0 && step >= stop_after_);
                                          },
                                      .vocoder_only = vocoder_only_};
    std::string account;
    const config::Recipe recipe = tasks::recipe_for_run(recipe_, overrides_, options, account);
    const distributed::Group group = distributed::Group::join(recipe.train.rank_timeout_seconds);
    if (group.is_main()) io::log("{}", account);
    std::signal(SIGINT, request_stop);
    std::signal(SIGTERM, request_stop);
    std::signal(SIGUSR1, request_stop);  // The one that mpirun passes on without reason the job.
    const tasks::TrainResult result = tasks::train_voice(recipe, options, group);
    if (!group.is_main())
      return kSuccess;  // A launcher would otherwise end the main rank before it has reported.
    if (!result.diagnosis.empty()) io::log("error: {}\n", result.diagnosis);
    if (common.json) {
      print_json(tasks::to_json(result));
    } else if (result.diagnosis.empty()) {
      io::print("{} at step {} ({} skipped); the run is in {}{}\n", tasks::status_of(result), result.step,
                result.skipped_steps, folder_,
                result.stop_reason == train::StopReason::kStopped ? "; go on with --resume" : "");
      if (result.vocoder) {
        io::print(
            "the vocoder is at step {}, and {}\n", result.vocoder->step,
            result.vocoder->in_use ? "the run speaks through it" : "is not used until it beats Griffin-Lim");
      }
    }
    return result.diagnosis.empty() ? kSuccess : kFailed;
  }

 private:
  std::string recipe_;
  std::string folder_;
  bool resume_ = false;
  bool vocoder_only_ = false;
  std::string from_;
  std::int64_t stop_after_ = 0;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& train_command() {
  static Train command;
  return command;
}

}  // namespace tacodca::cli
