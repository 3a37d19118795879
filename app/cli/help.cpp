#include <fmt/ranges.h>

#include <regex>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "demo/settings/palette.hpp"
#include "report/table.hpp"

namespace embers {
namespace {

constexpr size_t help_column = 30;
constexpr size_t help_width = 100;

std::string help_row(std::string_view term, std::string_view meaning) {
  std::string rows;
  std::string row = fmt::format("  {}", term);
  const auto end_row = [&] { rows += std::exchange(row, "") + "\n"; };
  if (row.size() >= help_column) end_row();
  for (const std::string_view word : split(meaning, ' ')) {
    if (row.size() + word.size() >= help_width) end_row();
    row = fmt::format("{:<{}} {}", row, help_column, word);
  }
  return rows + row + "\n";
}

std::string scene_help(const Scene& scene) {
  std::vector<std::string_view> presets;
  for (const Preset& preset : scene.presets) presets.push_back(preset.name);
  std::string help = fmt::format("\nScene {}, for --preset and --set:\n", scene.name);
  if (!presets.empty()) help += help_row("presets", fmt::format("{}", fmt::join(presets, ", ")));
  for (const Parameter& parameter : scene.parameters) {
    if (parameter.choices.empty()) {
      help += help_row(fmt::format("{}={}", parameter.name, parameter.initial),
                       fmt::format("{} ({} to {})", parameter.help, parameter.min, parameter.max));
    } else {
      help += help_row(fmt::format("{}={}", parameter.name,
                                   parameter.choices[static_cast<size_t>(parameter.initial)]),
                       fmt::format("{}: {}", parameter.help, fmt::join(parameter.choices, ", ")));
    }
  }
  return help;
}

}  // namespace

std::string help_text(const Subcommand& command, Scenes scenes) {
  const bool is_window = command.name.empty();
  const std::vector<Flag> flags = flags_of(command);
  std::vector<std::string_view> usage{is_window ? "[COMMAND]" : command.name};
  if (!command.operands.empty()) usage.push_back(command.operands);
  if (!flags.empty())
    usage.insert(usage.end() - (command.operands.starts_with("--") ? 1 : 0), "[FLAG...]");
  std::string help =
      fmt::format("{}.\n\nUsage: embers {}\n\nExamples:\n", command.help, fmt::join(usage, " "));
  for (const auto& [purpose, arguments] : command.examples)
    help += fmt::format("  # {}\n  embers {}\n", purpose, arguments);
  if (is_window) {
    help += "\nCommands, each with its own --help:\n";
    for (const Subcommand& other : subcommands().subspan(1))
      help += help_row(other.name, other.help);
  }
  std::string_view group;
  for (const Flag& flag : flags) {
    if (std::exchange(group, flag.group) != flag.group) help += fmt::format("\n{}:\n", group);
    help += help_row(trim(fmt::format("{} {}", flag.name, flag.values)), flag.help);
  }
  if (!is_window) return help;
  help += help_row("--version", "Print the version");
  help += fmt::format("\nPalettes: {}\n", fmt::join(palette_names(), ", "));
  for (const Scene* scene : scenes) help += scene_help(*scene);
  return help;
}

std::string manual_text(std::string_view form) {
  const bool is_man = form == "man";
  std::string text = is_man ? ".TH EMBERS 1\n.SH NAME\nembers \\- OpenCL particle demo that "
                              "measures why a kernel is slow\n"
                              ".SH SYNOPSIS\nembers [COMMAND] [FLAG...]\n"
                            : "# Commands and flags\n\nThis page is the output of `embers manual "
                              "markdown`. A command takes only its own flags.\n";
  const auto escaped = [&](std::string_view words) {
    return std::regex_replace(std::string(words), std::regex(is_man ? "[-\\\\]" : "\\|"), "\\$&");
  };
  std::set<std::string_view> told;  // what several commands have is described once
  for (const Subcommand& command : subcommands()) {
    const std::string usage(trim(fmt::format("embers {} {}", command.name, command.operands)));
    text += is_man ? fmt::format(".SH {}\n{}.\n", escaped(usage), command.help)
                   : fmt::format("\n## `{}`\n\n{}.\n", usage, command.help);
    std::vector<Row> rows{{"flag", "does"}};
    std::vector<std::string> shared;
    for (const Flag& flag : flags_of(command)) {
      const std::string term = escaped(trim(fmt::format("{} {}", flag.name, flag.values)));
      if (!told.insert(flag.help).second)
        shared.push_back(is_man ? escaped(flag.name) : "`" + flag.name + "`");
      else if (is_man)
        text += fmt::format(".TP\n.B {}\n{}\n", term, escaped(flag.help));
      else
        rows.push_back({"`" + term + "`", escaped(flag.help)});
    }
    text += table_of(rows, "ll");
    for (const auto& [purpose, example] : command.examples)
      if (is_man) text += fmt::format(".TP\n{}:\nembers {}\n", purpose, escaped(example));
    if (!shared.empty())
      text += fmt::format("{}\nAs above: {}.\n", is_man ? ".PP" : "", fmt::join(shared, ", "));
  }
  return !is_man ? text
                 : text +
                       ".SH EVERY COMMAND\nIt takes \\-\\-help and \\-\\-version.\n"
                       ".SH EXIT STATUS\n0 done; 1 failed at run time or gave a wrong result; 2 "
                       "bad arguments or input file.\n"
                       ".SH FILES\n.TP\n.I ~/.config/embers/window.json\nWhat the window "
                       "remembers.\n.TP\n.I ~/.cache/embers/\nThe winners of sweeps, and each "
                       "device's best rate.\n";
}

}  // namespace embers
