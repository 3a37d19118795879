// The user's own program, run as a shell would run it, and what can be seen of it from outside.
#pragma once

#include <map>
#include <set>

#include "base/system/child_process.hpp"

namespace embers {

// It shares Embers' input, output and terminal, and gets the signals that are sent to Embers.
class ForegroundProcess {
 public:
  // `variables` are added to its environment. Throws InputError.
  ForegroundProcess(std::vector<std::string> command,
                    const std::map<std::string, std::string>& variables);
  ~ForegroundProcess();

  // Empty while it runs.
  std::optional<ChildResult> poll();

  // Whether Embers was sent a signal that asks for more than Ctrl-C does.
  bool was_told_to_end() const;

  // Those that it has loaded, or on Linux its children, whose names start with `part`, in any
  // letter case and after any "lib".
  std::set<std::filesystem::path> libraries_named(std::string_view part) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

bool process_runs(int64_t process);

// Empty unless a debugger is attached. 0 where the system does not tell which process that is.
std::optional<double> debugger_cpu_ms(int64_t process);

bool can_load_library(const std::filesystem::path& path);
extern const char path_list_separator;

std::string crash_name(int code);
int shell_status(const ChildResult& result);

// Raises the signal that ended the child, if one did. Otherwise it returns the exit status.
int end_like(const ChildResult& result);

}  // namespace embers
