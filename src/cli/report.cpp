#include <filesystem>

#include "cli/command.h"
#include "cli/output.h"
#include "config/runs.h"
#include "io/console.h"
#include "io/run_layout.h"
#include "report/page.h"

namespace tacodca::cli {
namespace {

class Report : public Command {
 public:
  std::string name() const override { return "report"; }
  std::string summary() const override { return "Write an HTML page about a run, or several side by side"; }
  std::string example() const override { return R"(runs/fp32 runs/fp16 -o compare.html)"; }

  std::vector<Option> options() override {
    return {{"RUN", &runs_, "Run folders, which may still be training"},
            {"-o,--out", &out_, "Default: RUN/report.html for one run, report.html for several", "X.html"}};
  }

  void declare(io::Outputs& files) const override { files.writes(page(), ".html .htm"); }

  Status run(const Common& common) override {
    const std::vector<std::filesystem::path> runs(runs_.begin(), runs_.end());
    const std::filesystem::path out = page();
    const report::DifferingKeys keys = config::differing_keys(runs);
    report::write_report(runs, out, keys);
    common.outputs->commit();
    if (common.json) {
      Json json{{"report", out.string()},
                {"runs", runs.size()},
                {"differing_keys", keys ? Json::object() : Json()}};
      for (const std::vector<std::string>& row : keys.value_or(report::DifferingKeys::value_type()))
        json["differing_keys"][row[0]] = std::vector(row.begin() + 1, row.end());
      print_json(json);
    } else {
      io::print("wrote {}\n", out.string());
    }
    return kSuccess;
  }

 private:
  std::filesystem::path page() const {
    if (!out_.empty()) return out_;
    return runs_.size() == 1 ? io::RunLayout{runs_.front()}.report() : "report.html";
  }

  std::vector<std::string> runs_;
  std::string out_;
};

}  // namespace

Command& report_command() {
  static Report command;
  return command;
}

}  // namespace tacodca::cli
