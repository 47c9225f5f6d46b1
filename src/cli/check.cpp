#include "check/check.h"

#include "check/plan.h"
#include "cli/command.h"
#include "cli/output.h"
#include "eval/evaluator.h"
#include "io/console.h"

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
      const corpus::Plan plan = corpus::plan_run(recipe_, overrides_, common.threads);
      const config::Recipe recipe = plan.recipe();
      io::log("{}", plan.describe());
      return report(corpus::check_corpus(recipe, {.threads = common.threads, .features = false}), recipe, {},
                    common);
    }
    const eval::Evaluator evaluator(model_, recipe_, overrides_, common.threads, common.device);
    return report(evaluator.corpus(), evaluator.recipe(), evaluator.rank_transcripts(), common);
  }

 private:
  Status report(const corpus::CheckResult& result, const config::Recipe& recipe,
                const std::vector<eval::Suspect>& suspects, const Common& common) const {
    if (!common.json) {
      io::print("{}", corpus::describe(result, recipe));
      print_worst(suspects);
    } else if (model_.empty()) {
      io::print("{}\n", corpus::to_json(result, recipe));
    } else {
      Json json = Json::parse(corpus::to_json(result, recipe));
      Json& ranked = json["suspects"] = Json::array();
      for (const auto& [clip, suspicion] : suspects) {
        ranked.push_back({{"id", clip->id},
                          {"file", clip->source_file.string()},
                          {"line", clip->source_line},
                          {"text", clip->text},
                          {"written", clip->written},
                          {"suspicion", suspicion}});
      }
      print_json(json);
    }
    return result.unusable_rows > 0 || result.utterances() == 0 ? kFailed : kSuccess;
  }

  /// Phones alone would not tell a reader what was meant.
  static std::string transcript_of(const data::Utterance& clip) {
    return clip.written.empty() || clip.written == clip.text ? clip.text : clip.written + " | " + clip.text;
  }

  static void print_worst(const std::vector<eval::Suspect>& suspects) {
    if (suspects.empty()) return;
    io::print("\nThe tenth of the clips whose transcripts fit worst (median suspicion {:.2f}):\n",
              suspects[suspects.size() / 2].suspicion);
    for (const auto& [clip, suspicion] : std::span(suspects).first((suspects.size() + 9) / 10)) {
      io::print("{}:{}: {:+.2f} {}: {}\n", clip->source_file.string(), clip->source_line, suspicion, clip->id,
                transcript_of(*clip));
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
