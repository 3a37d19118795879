#pragma once

#include <string>

namespace embers {

// Makes Ctrl-C and SIGTERM ask for a clean end. A second one ends the process at once.
void catch_interrupts();
bool interrupted();

// While one exists, a crash prints its message and exits with status 1. A CPU driver runs the
// user's kernel in this process.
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
