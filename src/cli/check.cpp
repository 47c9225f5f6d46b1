#include "cli/command.h"
#include "cli/output.h"
#include "eval/check_recipe.h"
#include "io/console.h"

namespace tacodca::cli {
namespace {

class Check : public Command {
 public:
  std::string name() const override { return "check"; }
  std::string summary() const override { return "List every problem in a recipe's data"; }
  std::string example() const override { return R"(voice.toml --model builtin:en)"; }

  std::vector<Option> options() override {
    return {{"RECIPE", &recipe_, "The recipe whose data is checked"},
            {"--model", &model_,
             "Also rank the clips whose transcripts this voice doubts, such as builtin:en", "MODEL"},
            set_option(overrides_)};
  }

  Status run(const Common& common) override {
    const eval::Findings found =
        eval::check_recipe(recipe_, model_, overrides_, common.threads, common.device);
    common.json ? print_json(found.json) : io::print("{}", found.text);
    return found.passed ? kSuccess : kFailed;
  }

 private:
  std::string recipe_;
  std::string model_;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& check_command() {
  static Check command;
  return command;
}

}  // namespace tacodca::cli
