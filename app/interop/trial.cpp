#include "interop/trial.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/system/child_link.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"
#include "interop/paths.hpp"
#include "measure/device/program.hpp"
#include "measure/stats.hpp"
#include "measure/stopwatch.hpp"

namespace embers {
namespace {

constexpr double trial_limit_s = 15;

// What a frame costs on this path apart from its work: the hand-overs, a dozen launches, and a
// touch by OpenGL.
double fixed_cost_ms(const ClContext& context, cl::Kernel& kernel, Interop path) {
  const auto buffers = path_of(path).share(context, {8 * mebi});
  const GlBuffer target;
  glBindBuffer(GL_COPY_WRITE_BUFFER, target.name());
  glBufferData(GL_COPY_WRITE_BUFFER, kibi, nullptr, GL_DYNAMIC_COPY);
  glBindBuffer(GL_COPY_READ_BUFFER, buffers->gl()[0].name());
  set_arguments(kernel, buffers->cl()[0], cl_uint{0});
  std::vector<double> samples(31);
  for (double& ms : samples) {
    const Stopwatch watch;
    buffers->acquire();
    for (int launch = 0; launch < 12; ++launch)
      context.launch(kernel, kibi, context.safe_local_size(kernel, 64));
    buffers->release();
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, kibi);
    glFinish();
    ms = watch.elapsed_ms();
  }
  return summarise(samples).median;
}

// Only these two share without a copy on a GPU, so only they are worth timing.
bool is_timed(const Device& device, Interop path) {
  return (path == Interop::gl_sharing || path == Interop::external) &&
         external_memory_obstacle(device).empty();
}

double round_trip(const Device& device, Interop path) {
  constexpr size_t words = 16 * kibi;
  const ClContext context =
      path == Interop::gl_sharing ? context_shared_with_gl(device) : ClContext(device);
  const auto buffers = path_of(path).share(context, {words * sizeof(cl_uint)});
  cl::Kernel kernel(build_program(context, kernel_source("kernels/trial.cl")).handle,
                    "write_pattern");

  // Twice, because a driver that copies once and then forgets would pass the first.
  for (const cl_uint salt : {1U, 0x5EED5EEDU}) {
    buffers->acquire();
    set_arguments(kernel, buffers->cl()[0], salt);
    context.launch(kernel, words, context.safe_local_size(kernel, 64));
    buffers->release();

    const std::vector<cl_uint> seen = read_words(buffers->gl()[0], words);
    for (cl_uint i = 0; i < words; ++i) {
      if (seen[i] != i * 2654435761U + salt)
        throw Error("the driver accepts it, but OpenGL does not see what the kernel wrote.");
    }
  }
  return is_timed(device, path) ? fixed_cost_ms(context, kernel, path) : 0;
}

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
    return {{"cost_ms", round_trip(list_devices().at(device_index), request.at("path"))}};
  });
}

PathTrials::PathTrials(Device device, bool offscreen)
    : device_(std::move(device)), offscreen_(offscreen) {
  for (const InteropPath& path : interop_paths) {
    std::string obstacle = path.obstacle == nullptr ? "" : path.obstacle(device_);
    const auto state = obstacle.empty() ? PathStatus::State::untried : PathStatus::State::fails;
    statuses_.push_back({path.id, state, std::move(obstacle)});
  }
}

bool PathTrials::works(Interop path) {
  PathStatus& status = statuses_.at(path_index(path));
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
        name_of(wanted), device_.facts.name, statuses_.at(path_index(wanted)).reason);
  }
  const auto cost = [&](Interop path) { return statuses_[path_index(path)].fixed_cost_ms; };
  if (works(Interop::gl_sharing) && works(Interop::external) &&
      cost(Interop::external) < 0.9 * cost(Interop::gl_sharing))
    return Interop::external;
  std::string reasons;
  std::vector<PathStatus*> order;
  for (PathStatus& status : statuses_) order.push_back(&status);
  // A GPU with memory of its own may leave a mapped buffer on the host, with each atomic crossing
  // the bus. The verdict still times that path, and offers it if it wins.
  if (!device_.facts.shares_host_memory())
    std::swap(order[path_index(Interop::mapped)], order[path_index(Interop::copy)]);
  for (const PathStatus* entry : order) {
    const PathStatus& status = *entry;
    if (works(status.path)) return status.path;
    reasons += fmt::format("\n  {}: {}", name_of(status.path), status.reason);
  }
  throw Error("no interop path works on {}. Choose another device from 'embers devices'.{}",
              device_.facts.name, reasons);
}

}  // namespace embers
