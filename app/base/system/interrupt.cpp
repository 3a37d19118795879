#include "base/system/interrupt.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace embers {
namespace {

using SignalClock = std::chrono::steady_clock;

// A signal handler can reach nothing but globals.
std::atomic<SignalClock::time_point> first_seen;
std::atomic<bool> is_overlooked = false;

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

// `timeout` and terminals send one request twice, so only a later one is impatience.
void on_signal(int number) {
  std::signal(number, on_signal);  // Windows resets it
  const SignalClock::time_point now = SignalClock::now();
  SignalClock::time_point first{};
  if (first_seen.compare_exchange_strong(first, now) || now - first < std::chrono::seconds(1))
    return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
#ifndef _WIN32
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  std::signal(SIGXFSZ, SIG_IGN);  // the write fails instead, and its part is removed
#endif
}

void outlast_closed_pipes() {
#ifndef _WIN32
  std::signal(SIGPIPE, SIG_IGN);
#endif
}

bool interrupted() { return !is_overlooked && first_seen.load() != SignalClock::time_point{}; }

void overlook_interrupt() { is_overlooked = true; }

CrashNotice::CrashNotice(std::string message) : message_(std::move(message)) {
  crash_message = message_.c_str();
  for (const int number : crashes) std::signal(number, on_crash);
}

CrashNotice::~CrashNotice() {
  for (const int number : crashes) std::signal(number, SIG_DFL);
}

}  // namespace embers
