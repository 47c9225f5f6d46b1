#include "cli/help.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

namespace tacodca::cli {
namespace {

constexpr std::size_t kColumns = 80;
constexpr std::size_t kHelpColumn = 28;

/// `start`, and then the words of `text` from column `indent` on.
std::string wrapped(std::string start, const std::string& text, std::size_t indent) {
  std::string done;
  std::string line = std::move(start);
  std::istringstream words(text);
  bool first = true;
  for (std::string word; words >> word; first = false) {
    if (first ? indent > 0 && line.size() >= indent : line.size() + 1 + word.size() > kColumns)
      done += std::exchange(line, {}) + '\n';
    line += line.size() <= indent ? std::string(indent - line.size(), ' ') + word : ' ' + word;
  }
  return done + line + '\n';
}

std::string option_rows(const std::vector<Option>& options) {
  std::string rows;
  for (const Option& option : options) {
    const std::string choices =
        option.choices.empty() ? "" : fmt::format(". One of {}", fmt::join(option.choices, ", "));
    rows += wrapped(fmt::format("  {} {}", option.names, option.placeholder),
                    option.help + choices + (option.required ? ". Required" : ""), kHelpColumn);
  }
  return rows;
}

}  // namespace

std::string help_of(Command& command) {
  std::string usage = "Usage: tacodca " + command.name() + " [OPTION...]";
  for (const Option& option : command.options())
    usage += option.names.starts_with('-') ? "" : " " + option.names;
  return fmt::format("{}\n{}\n\n{}{}\n{}", wrapped("", command.summary(), 0), usage,
                     option_rows(command.options()), option_rows(Common().options()),
                     wrapped("Example:", "tacodca " + command.name() + " " + command.example(), 9));
}

std::string help_of_program() {
  std::string commands;
  for (const Command* command : all_commands())
    commands += wrapped("  " + command->name(), command->summary(), 12);
  return fmt::format("{}\nUsage: tacodca COMMAND [OPTION...]\n\n{}\n{}{}\n{}", wrapped("", kDescription, 0),
                     commands,
                     option_rows({{"-h,--help", {}, "Print this, or after a command its options"},
                                  {"--version", {}, "Print the version"}}),
                     option_rows(Common().options()), wrapped("Exit status:", kStatuses, 13));
}

}  // namespace tacodca::cli
