#include "platform/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace embers {
namespace {

std::atomic<bool> seen = false;  // a signal handler can reach nothing but a global

void on_signal(int number) {
  seen = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
}

bool interrupted() { return seen; }

}  // namespace embers
