#include "corpus/check/check.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/output.h"
#include "config/load.h"
#include "eval/evaluator.h"

namespace tacodca::cli {
namespace {

class Check : public Command {
 public:
  std::string name() const override { return "check"; }
  std::string summary() const override { return "List every problem in a recipe's data"; }
  std::string example() const override { return R"(voice.toml --model runs/voice)"; }

  std::vector<Option> options() override {
    return {{"RECIPE", &recipe_, "The recipe whose data is checked"},
            {"--model", &model_, "Also rank the clips whose transcripts this trained model doubts", "MODEL"},
            set_option(overrides_)};
  }

  Status run(const Common& common) override {
    if (model_.empty()) {
      const config::Recipe recipe = config::load_recipe(recipe_, overrides_);
      return report(corpus::check_corpus(recipe, {.threads = common.threads, .features = false}), recipe, {},
                    common);
    }
    const eval::Examiner examiner(model_, recipe_, overrides_, common.threads);
    return report(examiner.corpus(), examiner.recipe(), examiner.rank_transcripts(), common);
  }

 private:
  Status report(const corpus::CheckResult& result, const config::Recipe& recipe,
                const std::vector<eval::Suspect>& suspects, const Common& common) const {
    if (!common.json) {
      fmt::print("{}", corpus::describe(result, recipe));
      print_worst(suspects);
    } else if (model_.empty()) {
      fmt::print("{}\n", corpus::to_json(result, recipe));
    } else {
      Json json = Json::parse(corpus::to_json(result, recipe));
      Json& ranked = json["suspects"] = Json::array();
      for (const auto& [clip, suspicion] : suspects) {
        ranked.push_back({{"id", clip->id},
                          {"file", clip->source_file.string()},
                          {"line", clip->source_line},
                          {"suspicion", suspicion}});
      }
      print_json(json);
    }
    return result.unusable_rows > 0 || result.utterances() == 0 ? kFailed : kSuccess;
  }

  static void print_worst(const std::vector<eval::Suspect>& suspects) {
    if (suspects.empty()) return;
    fmt::print("\nThe tenth of the clips whose transcripts fit worst (median suspicion {:.2f}):\n",
               suspects[suspects.size() / 2].suspicion);
    for (const auto& [clip, suspicion] : std::span(suspects).first((suspects.size() + 9) / 10)) {
      fmt::print("{}:{}: {:+.2f} {}: {}\n", clip->source_file.string(), clip->source_line, suspicion,
                 clip->id, clip->text);
    }
  }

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
