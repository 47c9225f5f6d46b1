#include "eval/align.h"
#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"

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
    return {model_argument(options_.model),
            {"-o,--out", &options_.folder, "Where durations.jsonl and ID.TextGrid go", "DIR", true},
            force_option(options_.force),
            recipe_option(options_.recipe),
            set_option(options_.overrides)};
  }

  void declare(io::Outputs& files) const override { options_.declare(files); }

  Status run(const Common& common) override {
    const std::size_t clips = eval::write_durations(options_, common.threads, common.device);
    common.outputs->commit();
    common.json ? print_json({{"clips", clips}})
                : io::print("wrote {} clips to {}\n", clips, options_.folder);
    return kSuccess;
  }

 private:
  eval::AlignOptions options_;
};

}  // namespace

Command& align_command() {
  static Align command;
  return command;
}

}  // namespace tacodca::cli
