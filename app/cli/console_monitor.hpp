#pragma once

#include <string>
#include <string_view>

#include "base/system/interrupt.hpp"
#include "base/system/system.hpp"
#include "measure/monitor.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

// Progress on stderr, and Ctrl-C as the way to cancel. Off a terminal it gives a line for each
// stage and one every few seconds, or with `quiet` nothing.
class ConsoleMonitor final : public Monitor {
 public:
  explicit ConsoleMonitor(bool quiet = false) : quiet_(quiet) {}
  ~ConsoleMonitor() override;

  bool checkpoint() override;
  void begin_stage(std::string_view what) override;
  void progress(double share_of_stage) override;

 private:
  bool quiet_;
  bool terminal_ = stderr_is_terminal();
  std::string stage_;
  int percent_ = 0;
  Stopwatch since_line_;
};

}  // namespace embers
