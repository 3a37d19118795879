#include "platform/interrupt.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace embers {
namespace {

std::atomic<bool> seen = false;  // a signal handler can reach nothing but a global

std::atomic<const char*> crash_message = nullptr;
constexpr std::array crashes{SIGSEGV, SIGABRT, SIGILL};

void on_crash(int /*number*/) {
  if (const char* message = crash_message.exchange(nullptr)) {
    std::fputs(message, stderr);
    std::_Exit(1);
  }
  std::this_thread::sleep_for(std::chrono::seconds(1));  // another thread is saying it
  std::_Exit(1);
}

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

CrashNotice::CrashNotice(std::string message) : message_(std::move(message)) {
  crash_message = message_.c_str();
  for (const int number : crashes) std::signal(number, on_crash);
}

CrashNotice::~CrashNotice() {
  for (const int number : crashes) std::signal(number, SIG_DFL);
}

}  // namespace embers
