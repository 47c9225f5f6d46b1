#include "check/init.h"

#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"
#include "io/error.h"
#include "io/file.h"

namespace tacodca::cli {
namespace {

class Init : public Command {
 public:
  std::string name() const override { return "init"; }
  std::string summary() const override { return "Look at a corpus and write a short recipe for it"; }
  std::string example() const override { return R"(my-recordings -o voice.toml)"; }

  std::vector<Option> options() override {
    return {{"DATA", &corpus_, "A corpus folder or a metadata file"},
            {"-o,--out", &recipe_, "The recipe to write (default: recipe.toml)", "RECIPE"},
            {"--force", &force_, "Replace the recipe if it exists"},
            {"--from-scratch", &from_scratch_, "Do not start from builtin:en, however small the corpus"},
            set_option(overrides_)};
  }

  void declare(io::Outputs& files) const override {
    files.reads(corpus_);
    files.writes(recipe_, ".toml .txt");
  }

  Status run(const Common& common) override {
    if (!force_ && std::filesystem::is_regular_file(recipe_) && !std::filesystem::is_empty(recipe_)) {
      throw io::InputError(recipe_, "this file exists; add --force to replace it, or choose another -o");
    }
    std::string account;
    io::write_file_atomically(recipe_, corpus::initial_recipe(corpus_, recipe_, overrides_, common.threads,
                                                              &account, from_scratch_));
    common.outputs->commit();
    io::log("{}", account);
    if (common.json) {
      print_json({{"recipe", recipe_}});
    } else {
      io::print("Wrote {0}. Next:\n  tacodca check {0}\n  tacodca train {0} --out runs/{1}\n", recipe_,
                std::filesystem::path(recipe_).stem().string());
    }
    return kSuccess;
  }

 private:
  std::string corpus_;
  std::string recipe_ = "recipe.toml";
  bool force_ = false;
  bool from_scratch_ = false;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& init_command() {
  static Init command;
  return command;
}

}  // namespace tacodca::cli
