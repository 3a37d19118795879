// The commands and their flags, from which the parser, the help and the completions are made.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"

namespace embers {

struct Subcommand {
  Arguments::Action action;
  const char* name;  // empty for the window
  std::string_view operands;
  const char* help;
  void (*run)(const Arguments&);
  std::string_view settings;                                // the keys of those that matter to it
  std::array<std::array<std::string_view, 2>, 2> examples;  // what each does, and its arguments
};

// The window's comes first.
std::span<const Subcommand> subcommands();
const Subcommand& subcommand_of(Arguments::Action action);

struct Flag {
  std::string name;
  std::string_view values;  // empty if it takes none
  std::string_view help;
  std::string_view group;
};

// Each command accepts all the settings, but lists only those that matter to it.
std::vector<Flag> flags_of(const Subcommand& command);

std::string help_text(const Subcommand& command, Scenes scenes);

constexpr auto shell_names = name_list("bash", "zsh", "fish");
std::string completion_script(std::string_view shell, Scenes scenes);

}  // namespace embers
