#include "demo/sharing/path_trials.hpp"

#include "base/error.hpp"
#include "base/system/child_link.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"
#include "interop/trial.hpp"

namespace embers {
namespace {

constexpr double trial_limit_s = 15;

std::string failure_of(const ChildResult& child) {
  if (child.end == ChildResult::End::timed_out)
    return fmt::format("the driver hung in a trial; it was stopped after {} s.", trial_limit_s);
  if (child.end == ChildResult::End::crashed)
    return fmt::format("the driver crashed in a trial (signal {}).", child.code);
  return fmt::format("the driver ended the trial's process with status {}{}", child.code,
                     child.output.empty() ? "." : ": " + one_line(child.output, 120));
}

}  // namespace

void serve_path_trial(size_t device_index) {
  serve_parent([&](const Message& request) -> Message {
    const auto surface = open_surface(
        request.at("offscreen") ? SurfaceKind::offscreen : SurfaceKind::hidden_window, {16, 16});
    const auto [failure, cost_ms] = interop::try_path(
        gl_function, list_devices().at(device_index).handle(), path_of(request.at("path")));
    if (!failure.empty()) throw Error("{}", failure);
    return {{"cost_ms", cost_ms}};
  });
}

PathTrials::PathTrials(Device device, bool offscreen)
    : device_(std::move(device)), offscreen_(offscreen) {
  for (const interop::Path path : interop::all_paths) {
    std::string obstacle = interop::obstacle(gl_function, device_.handle(), path);
    const auto state = obstacle.empty() ? PathStatus::State::untried : PathStatus::State::fails;
    statuses_.push_back({interop_of(path), state, std::move(obstacle)});
  }
}

bool PathTrials::works(Interop path) {
  PathStatus& status = statuses_.at(static_cast<size_t>(path_of(path)));
  if (status.state == PathStatus::State::untried) {
    try {
      ChildLink child(own_executable(), {"child", "trial", std::to_string(device_.index)});
      child.send({{"path", path}, {"offscreen", offscreen_}});
      status.fixed_cost_ms = child.receive(trial_limit_s).value().at("cost_ms");
    } catch (const ChildLost& lost) {
      status.reason = failure_of(lost.result);
    } catch (const Error& error) {
      status.reason = one_line(error.what());
    }
    status.state = status.reason.empty() ? PathStatus::State::works : PathStatus::State::fails;
  }
  return status.state == PathStatus::State::works;
}

Interop PathTrials::choose(Interop wanted) {
  if (wanted != Interop::automatic) {
    if (works(wanted)) return wanted;
    throw Error(
        "the interop path {} does not work on {}: {}\nChoose 'auto'; 'embers devices' lists what "
        "works.",
        name_of(wanted), device_.facts.name, status_of(wanted).reason);
  }
  const auto chosen =
      interop::choose_path(device_.facts.shares_host_memory(), [&](interop::Path path) {
        works(interop_of(path));
        const PathStatus& status = status_of(interop_of(path));
        return interop::Trial{status.reason, status.fixed_cost_ms};
      });
  if (chosen) return interop_of(*chosen);
  std::string reasons;
  for (const PathStatus& status : statuses_)
    reasons += fmt::format("\n  {}: {}", name_of(status.path), status.reason);
  throw Error("no interop path works on {}. Choose another device from 'embers devices'.{}",
              device_.facts.name, reasons);
}

}  // namespace embers
