// The flags that are not settings: what to run, and where its results go.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"

namespace embers {

// One command or two.
struct Commands {
  std::optional<Arguments::Action> first;  // empty for all
  std::optional<Arguments::Action> second;

  bool include(Arguments::Action action) const {
    return !first || first == action || second == action;
  }
};

struct Option {
  const char* flag;
  std::string_view values;  // empty if it takes none
  std::string_view help;
  Commands serves;
  void (*read)(Arguments&, const std::string& value);  // throws InputError
};

std::span<const Option> command_options();

// Throws InputError if two outputs are one file, or an output would replace an input.
void check_files(const Arguments& arguments);

}  // namespace embers
