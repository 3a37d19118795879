#pragma once

#include <string>

namespace embers {

// Makes Ctrl-C, SIGTERM and SIGHUP ask for a clean end. Another, a second or more later, ends the
// process at once.
void catch_interrupts();
bool interrupted();
// For work that has acted on that request, and has a little more to do. The next one ends the
// process.
void overlook_interrupt();

// A write to a pipe that nobody reads then fails, and does not end the process.
void outlast_closed_pipes();

// While one exists, a crash prints its message and exits with status 1. Drivers run in this
// process, and a CPU's runs the user's kernel here too.
class CrashNotice {
 public:
  explicit CrashNotice(std::string message);
  ~CrashNotice();
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;

 private:
  std::string message_;
};

}  // namespace embers
