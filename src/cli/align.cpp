#include "cli/command.h"
#include "cli/output.h"
#include "eval/durations.h"
#include "eval/evaluator.h"
#include "io/console.h"
#include "io/file.h"

namespace tacodca::cli {
namespace {

class Align : public Command {
 public:
  std::string name() const override { return "align"; }
  std::string summary() const override {
    return "Write each token's duration, and a TextGrid, for every clip";
  }
  std::string example() const override { return R"(runs/voice -o aligned)"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {model_argument(model_),
            {"-o,--out", &folder_, "Where durations.jsonl and ID.TextGrid go", "DIR", true},
            force_option(force_),
            recipe_option(recipe_),
            set_option(overrides_)};
  }

  void declare(io::Outputs& files) const override {
    files.reads(model_);
    files.reads(recipe_);
    files.writes_folder(folder_, {"*.TextGrid", "durations.jsonl"}, force_);
  }

  Status run(const Common& common) override {
    const eval::Evaluator evaluator(model_, recipe_, overrides_, common.threads, common.device);
    warn_of_unusable_rows(evaluator.corpus().unusable_rows);
    const std::filesystem::path folder = folder_;
    std::string lines;
    if (const std::vector<std::string> reasons =
            eval::reasons_not_aligned(evaluator.evaluate_held_out().scores);
        !reasons.empty())
      io::log("warning: this voice is not aligned, so its durations are not to be trusted: {}\n",
              reasons.front());
    evaluator.teacher_force_corpus([&](const data::Utterance& clip, const eval::TeacherForced& forced) {
      const eval::Durations durations(clip, evaluator.corpus().dataset.frontend.symbols(), forced);
      io::write_file_atomically(folder / (clip.id + ".TextGrid"),
                                durations.textgrid(evaluator.recipe().audio.mel), /*durable=*/false);
      lines += to_line({{"id", clip.id}, {"tokens", durations.tokens()}, {"frames", durations.frames()}});
    });
    io::write_file_atomically(folder / "durations.jsonl", lines);
    common.outputs->commit();
    if (common.json) {
      print_json({{"clips", evaluator.corpus().utterances()}});
    } else {
      io::print("wrote {} clips to {}\n", evaluator.corpus().utterances(), folder_);
    }
    return kSuccess;
  }

 private:
  std::string model_;
  std::string folder_;
  bool force_ = false;
  std::string recipe_;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& align_command() {
  static Align command;
  return command;
}

}  // namespace tacodca::cli
