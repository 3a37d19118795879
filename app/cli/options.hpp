// The flags that are not settings: what to run, and where its results go.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/files/output_file.hpp"
#include "cli/arguments.hpp"

namespace embers {

using Text = const std::string&;

struct Option {
  std::string_view flag;
  std::string_view values;  // empty if it takes none
  std::string_view help;
  void (*read)(Arguments&, Text value) = nullptr;  // throws InputError; null if the parser does it
};

template <auto Member>
void read_output(Arguments& arguments, Text path) {
  arguments.*Member = path;
  if (path == "-" && Member == &Arguments::json) return;
  if (path.starts_with('-')) throw InputError("it needs a file's name, not '{}'.", one_line(path));
  require_writable(path);
}

std::shared_ptr<const KernelFile> read_kernel(const Arguments& arguments, Text path);

// Those that several commands have.
extern const Option json_option, headless_option, include_option, kernel_option, trace_option,
    job_option, save_job_option, save_output_option, config_option, exact_option, lossy_option,
    search_seconds_option;

// Throws InputError if two outputs are one file, or an output would replace an input.
void check_files(const Arguments& arguments);

}  // namespace embers
