#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"
#include "ops/runtime.h"
#include "record/studio.h"
#include "serve/acceptor.h"

namespace tacodca::cli {
namespace {

class Record : public Command {
 public:
  std::string name() const override { return "record"; }
  std::string summary() const override { return "Record yourself on a web page, and make your voice there"; }
  std::string example() const override { return "my-voice"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {{"DIR", &options_.folder,
             "The folder for the recordings and voices: a new one, or one to go on with"},
            {"--script", &options_.script,
             "Read this text, in any language (default: DIR's last, or 200 English sentences)", "FILE"},
            encoding_option(options_.encoding),
            {"--port",
             &options_.port,
             "The page's port on 127.0.0.1; 0 takes a free one (default: 8001)",
             "N",
             false,
             {},
             {0, 65535}},
            set_option(options_.overrides)};
  }

  Status run(const Common& common) override {
    options_.threads = common.threads;
    options_.device = common.device;
    ops::configure_runtime(1);  // The threads are for training, which is another process.
    record::run_studio(options_, serve::stop_on_signals(), [&](const serve::Port& port) {
      const std::string url = "http://" + port.address;
      if (common.json) return print_json({{"url", url}, {"port", port.number}});
      io::print("Open {}/ in a browser. Each take is saved in {} at once, and Ctrl-C ends this.\n", url,
                options_.folder);
    });
    return kSuccess;
  }

 private:
  record::Options options_;
};

}  // namespace

Command& record_command() {
  static Record command;
  return command;
}

}  // namespace tacodca::cli
