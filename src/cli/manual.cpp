// The man page and shell completion, written from what the commands declare.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"

namespace tacodca::cli {
namespace {

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string roff(const std::string& text) {
  return "\\&" + replaced(replaced(text, "\\", "\\e"), "-", "\\-");
}

std::string roff_options(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    const std::string value =
        option.choices.empty() ? option.placeholder : fmt::format("{}", fmt::join(option.choices, "|"));
    text += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(replaced(option.names, ",", ", ")), roff(value),
                        roff(option.help));
  }
  return text;
}

std::string man_page() {
  Common unused;
  std::string page = fmt::format(
      ".TH TACODCA 1 \"\" \"tacodca {}\"\n.SH NAME\ntacodca \\- train Tacotron2 voices, and speak with them\n"
      ".SH SYNOPSIS\n.B tacodca\nCOMMAND [OPTION...]\n.SH DESCRIPTION\n{}\n.SH OPTIONS\n{}.SH COMMANDS\n",
      TACODCA_VERSION, kDescription, roff_options(unused.options()));
  for (Command* command : all_commands()) {
    page += fmt::format(".SS {0}\n{1}. For example:\n.PP\n.nf\ntacodca {0} {2}\n.fi\n{3}", command->name(),
                        roff(command->summary()), roff(command->example()), roff_options(command->options()));
  }
  return page + fmt::format(".SH EXIT STATUS\n{}\n", kStatuses);
}

/// What is not a command, an option or one of its choices completes as a file.
std::string bash_completion() {
  Common unused;
  std::string names;
  std::string cases;
  for (Command* command : all_commands()) {
    std::vector<Option> options = command->options();
    for (const Option& common : unused.options()) options.push_back(common);
    std::string flags = "--help";
    for (const Option& option : options) {
      if (option.names.starts_with('-')) flags += " " + replaced(option.names, ",", " ");
      if (option.choices.empty()) continue;
      const std::string before = option.names.starts_with('-') ? option.names : command->name();
      cases += fmt::format("    {}:{}:*) words='{}' ;;\n", command->name(), before,
                           fmt::join(option.choices, " "));
    }
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command->name(), flags);
    names += (names.empty() ? "" : " ") + command->name();
  }
  return fmt::format(R"(_tacodca() {{
  local word command='' words='' current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in {}) command=$word; break ;; esac
  done
  case $command:${{COMP_WORDS[COMP_CWORD-1]}}:$current in
    :*) words='{} --help --version' ;;
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _tacodca tacodca
)",
                     replaced(names, " ", "|"), names, cases);
}

class Manual : public Command {
 public:
  std::string name() const override { return "manual"; }
  std::string summary() const override { return "Print the man page, or completion for bash"; }
  std::string example() const override { return "bash > tacodca.bash"; }
  std::vector<Option> options() override {
    return {{"KIND", &kind_, "What to print", "", true, {"man", "bash"}}};
  }

  Status run(const Common& common) override {
    const std::string text = kind_ == "man" ? man_page() : bash_completion();
    io::print("{}", common.json ? to_line({{"text", text}}) : text);
    return kSuccess;
  }

 private:
  std::string kind_;
};

}  // namespace

Command& manual_command() {
  static Manual command;
  return command;
}

}  // namespace tacodca::cli
