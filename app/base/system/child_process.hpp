#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace embers {

struct ChildResult {
  enum class End { exited, crashed, timed_out };
  End end = End::exited;
  int code = 0;        // the exit status, or the signal or exception that ended it
  std::string output;  // of stdout and stderr together
};

// A program that runs without a shell. It is killed when this is destroyed.
class ChildProcess {
 public:
  // A name with no folder is looked for in PATH. A `shielded` child does not get the terminal's
  // Ctrl-C. Throws Error.
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
               bool shielded = false);
  ~ChildProcess();

  // To its stdin. Text for a child that has ended is dropped.
  void send(std::string_view text);

  // The same, but it waits until the child has taken it all. False if the child has ended.
  bool deliver(std::string_view bytes, std::string& output);
  void close_input();

  // Waits a moment for it to print, and adds that to `output`. Empty while it runs.
  std::optional<ChildResult> poll(std::string& output);

  void kill();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

// For a child to call. It then ends as soon as its parent does, even in a kernel that never would.
void end_with_parent();

}  // namespace embers
