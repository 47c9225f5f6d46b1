#include "check/recipe_file.h"
#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"

namespace tacodca::cli {
namespace {

class Init : public Command {
 public:
  std::string name() const override { return "init"; }
  std::string summary() const override { return "Look at a corpus and write a short recipe for it"; }
  std::string example() const override { return R"(my-recordings -o voice.toml)"; }

  std::vector<Option> options() override {
    return {
        {"DATA", &options_.corpus, "A corpus folder or a metadata file"},
        {"-o,--out", &options_.recipe, "The recipe to write (default: recipe.toml)", "RECIPE"},
        {"--force", &options_.force, "Replace the recipe if it exists"},
        {"--from-scratch", &options_.from_scratch, "Do not start from builtin:en, however small the corpus"},
        set_option(options_.overrides)};
  }

  void declare(io::Outputs& files) const override { options_.declare(files); }

  Status run(const Common& common) override {
    const std::string account = corpus::write_initial_recipe(options_, common.threads);
    common.outputs->commit();
    io::log("{}", account);
    if (common.json) {
      print_json({{"recipe", options_.recipe}});
    } else {
      io::print("Wrote {0}. Next:\n  tacodca check {0}\n  tacodca train {0} --out runs/{1}\n",
                options_.recipe, std::filesystem::path(options_.recipe).stem().string());
    }
    return kSuccess;
  }

 private:
  corpus::InitOptions options_;
};

}  // namespace

Command& init_command() {
  static Init command;
  return command;
}

}  // namespace tacodca::cli
