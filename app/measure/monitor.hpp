#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string_view>

#include "base/error.hpp"

namespace embers {

// How often a thread that has a window looks at it while it waits.
constexpr std::chrono::milliseconds attend_period(8);

class Cancelled : public Error {
 public:
  Cancelled() : Error("stopped before the measurement was finished.") {}
};

// What a long measurement reports to. Measuring code is written straight through; its monitor
// decides whether it has the machine to itself or takes turns with a window. This one does nothing.
class Monitor {
 public:
  virtual ~Monitor() = default;

  // Call between timed runs. Throws Cancelled. True if something else had the device meanwhile.
  virtual bool checkpoint() { return false; }

  // Runs work that is not timed, such as a build, while the window goes on.
  virtual void aside(const std::function<void()>& work) { work(); }

  // Runs work on the thread that started the measurement, which has the OpenGL context.
  virtual void on_owners_thread(const std::function<void()>& work) { work(); }

  virtual void begin_stage(std::string_view /*what*/) {}
  virtual void progress(double /*share_of_stage*/) {}

  template <class Make>
  auto make_aside(Make make) {
    std::optional<decltype(make())> made;
    aside([&] { made.emplace(make()); });
    return std::move(*made);
  }
};

}  // namespace embers
