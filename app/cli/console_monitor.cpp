#include "cli/console_monitor.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/log.hpp"

namespace embers {
namespace {

void overwrite_line(std::string_view text) { fmt::print(stderr, "\r{:<70.70}\r", text); }

}  // namespace

ConsoleMonitor::~ConsoleMonitor() {
  if (terminal_ && !stage_.empty()) overwrite_line("");
}

bool ConsoleMonitor::checkpoint() {
  if (interrupted()) throw Cancelled();
  return false;
}

void ConsoleMonitor::begin_stage(std::string_view what) {
  stage_ = what;
  percent_ = 0;
  since_line_ = {};
  if (terminal_) overwrite_line(stage_);
  if (!terminal_ && !quiet_) log_message(stage_);
}

void ConsoleMonitor::progress(double share_of_stage) {
  const auto percent = static_cast<int>(100 * share_of_stage);
  if (!terminal_ && (quiet_ || since_line_.elapsed_ms() < 2000)) return;
  if (std::exchange(percent_, percent) == percent) return;
  since_line_ = {};
  (terminal_ ? overwrite_line : log_message)(fmt::format("{}: {}%", stage_, percent));
}

}  // namespace embers
