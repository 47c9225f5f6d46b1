#include <sys/stat.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "cli/command.h"
#include "cli/help.h"
#include "cli/output.h"
#include "distributed/group.h"
#include "io/console.h"
#include "io/error.h"
#include "io/partial_files.h"
#include "ops/runtime.h"

namespace tacodca::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  CLI::Option* declared = std::visit(
      [&]<class Value>(Value* value) {
        if constexpr (std::is_same_v<Value, bool>) {
          return app.add_flag(option.names, *value, option.help);
        } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
          // One value each time, taken as it is: CLI11 would otherwise split "[a,b]".
          return app
              .add_option(
                  option.names, [value](const CLI::results_t& all) { return *value = all, true; },
                  option.help)
              ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        } else {
          return app.add_option(option.names, *value, option.help);
        }
      },
      option.value);
  declared->required(option.required || !option.names.starts_with('-'));
  if (!option.names.starts_with('-') && std::holds_alternative<std::vector<std::string>*>(option.value)) {
    declared->expected(1, -1)->allow_extra_args();
  }
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
  if (option.range.first < option.range.second) {
    declared->check(CLI::Range(option.range.first, option.range.second).description(""));
  }
}

/// LibTorch's messages go on with a stack trace.
Status fail(const Common& common, const std::string& message, Status status) {
  const std::string brief = message.substr(0, message.find("\nException raised from"));
  io::log("error: {}\n", brief);
  if (common.json) print_json({{"error", brief}});
  return status;
}

/// A result that could not be written is a failure, unless its reader just stopped listening.
Status checked_output(Status status) {
  struct stat target{};
  if ((std::fflush(stdout) == 0 && std::ferror(stdout) == 0) ||
      (fstat(STDOUT_FILENO, &target) == 0 && S_ISFIFO(target.st_mode)))
    return status;
  io::log("error: stdout: cannot write the result; is the disk full?\n");
  return kFailed;
}

Status run(int argc, char** argv, Common& common) {
  CLI::App app(kDescription, "tacodca");
  app.set_version_flag("--version",
                       [] { return "tacodca " TACODCA_VERSION " (" + ops::describe_runtime() + ")"; });
  app.formatter_fn([](auto&&...) { return help_of_program(); });
  for (const Option& option : common.options()) declare(app, option);
  app.require_subcommand(0, 1);

  Command* chosen = nullptr;
  for (Command* command : all_commands()) {
    CLI::App& parser = *app.add_subcommand(command->name(), command->summary());
    parser.formatter_fn([command](auto&&...) { return help_of(*command); });
    parser.callback([&chosen, command] { chosen = command; });
    for (const Option& option : command->options()) declare(parser, option);
    for (const Option& option : common.options()) declare(parser, option);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw io::InputError(std::string(error.what()) + "; see `tacodca " + command + "--help`");
  }
  if (chosen == nullptr) throw io::InputError("no command; `tacodca --help` lists them");
  ops::configure_runtime(common.threads);
  common.device = ops::choose_device(
      common.device == "auto" && !chosen->prefers_gpu() ? "cpu" : common.device, distributed::local_rank());
  io::Outputs outputs;
  chosen->declare(outputs);
  io::remove_partial_files_on_signals();
  outputs.begin();
  common.outputs = &outputs;
  const Status status = chosen->run(common);
  outputs.commit();
  return status;
}

Status run_or_fail(int argc, char** argv) {
  Common common{.threads = distributed::default_threads()};
  try {
    return checked_output(run(argc, argv, common));
  } catch (const std::invalid_argument& error) {
    return fail(common, error.what(), kBadInput);
  } catch (const std::exception& error) {
    return fail(common, error.what(), kFailed);
  }
}

}  // namespace
}  // namespace tacodca::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only printing an error is unguarded.
  tacodca::io::fill_standard_descriptors();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  const int status = tacodca::cli::run_or_fail(argc, argv);
  std::fflush(nullptr);
  std::_Exit(status);  // LibTorch's destructors would take its operators out one by one.
}
