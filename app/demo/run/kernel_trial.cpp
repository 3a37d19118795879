#include "demo/run/kernel_trial.hpp"

#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/system/child_process.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"
#include "demo/frame/frame.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/settings/settings_file.hpp"

namespace embers {
namespace {

// The child reports in lines that start with this. Each gives its time limit for what comes next.
constexpr std::string_view report_mark = "\nkernel trial: ";
constexpr double build_limit_s = 120;
constexpr double model_limit_s = 5;
constexpr double frame_limit_s = 30;
constexpr uint64_t model_particles = 64;

std::string one_line_of(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void tell_parent(const Json& message) {
  fmt::print("{}{}\n", report_mark, one_line_of(message));
  std::fflush(stdout);
}

// The kernel may print too, without end.
std::optional<Json> take_report(std::string& output) {
  const size_t start = output.find(report_mark);
  if (start == std::string::npos)
    output.erase(0, output.size() - std::min(output.size(), report_mark.size()));
  const size_t end = start == std::string::npos ? start : output.find('\n', start + 1);
  if (end == std::string::npos) return std::nullopt;
  const size_t body = start + report_mark.size();
  Json report = Json::parse(output.substr(body, end - body), nullptr, false);
  output.erase(0, end);
  return report.is_object() ? report : Json::object();
}

void watch_trial(const Settings& settings, size_t device_index,
                 const std::atomic<bool>& cancelled) {
  const std::string name = settings.kernel->name();
  ChildProcess child(own_executable(), {"trial", std::to_string(device_index), "kernel"});
  child.send(one_line_of({{"settings", to_json(settings)},
                          {"path", settings.kernel->path.string()},
                          {"source", settings.kernel->source}}) +
             "\n");
  std::string output;
  double limit_s = build_limit_s;
  for (Stopwatch since_report; !cancelled;) {
    const std::optional<ChildResult> end = child.poll(output);
    while (const std::optional<Json> report = take_report(output)) {
      if (report->contains("passed")) return;
      if (report->contains("refused")) throw InputError("{}", report->value("refused", ""));
      limit_s = report->value("limit_s", limit_s);
      since_report = {};
    }
    if (end) {
      throw InputError(
          "{} crashed in a trial run ({} {}). Look for a bad pointer, or an index out of bounds.",
          name, end->end == ChildResult::End::crashed ? "signal" : "status", end->code);
    }
    if (since_report.elapsed_ms() > 1000 * limit_s)
      throw InputError(
          "{} did not end in a trial run, and was stopped after {:.0f} s. Look for an endless "
          "loop.",
          name, limit_s);
  }
}

// A few particles through a whole life with the mouse in use, then one frame of many.
void run_trial_frames(const Scene& scene, Settings settings, const Device& device) {
  const uint64_t particles = resolve_particles(scene, settings, device.facts);
  ProgramSpec spec =
      plan_program(scene, settings, device,
                   settings.renderer == Renderer::points ? Renderer::points : Renderer::splat);
  spec.is_seen = false;
  settings.size = {64, 36};
  const std::unique_ptr<Simulation> run = assemble(ClContext(device), spec, settings);
  // A driver may compile each kernel again at its first launch.
  const double compiling_s = 4 * run->launcher->program.facts.ms / 1000;
  const Camera camera(run->home, settings.size);
  const auto run_frames = [&](uint64_t count, int most_frames, double limit_s) {
    tell_parent({{"limit_s", limit_s + compiling_s}});
    run->count = std::min(count, particles);
    run->fill();
    const std::vector<cl::Buffer> outputs = run->plain_outputs();
    const Stopwatch watch;
    for (int frame = 0; frame < most_frames && (frame < 3 || watch.elapsed_ms() < 500); ++frame) {
      tell_parent({{"frame", frame}});
      run->run(input_through(camera, camera.centre(), static_cast<float>((frame + 1) % 3 - 1)),
               outputs);
      run->context.queue.finish();
    }
  };
  run_frames(model_particles, 600, model_limit_s);
  run_frames(mebi, 1, frame_limit_s);
}

}  // namespace

KernelTrial::KernelTrial(const Settings& settings, size_t device_index)
    : result_(std::async(std::launch::async, watch_trial, settings, device_index,
                         std::cref(cancelled_))) {}

void serve_kernel_trial(Scenes scenes, size_t device_index) {
  std::string line;
  std::getline(std::cin, line);
  end_with_parent();
  std::string name;
  try {
    const Json request = Json::parse(line);
    Settings settings = parse_settings(request.at("settings").dump());
    settings.kernel = std::make_shared<KernelFile>(
        kernel_file_of(request.value("path", ""), request.value("source", "")));
    name = settings.kernel->name();
    run_trial_frames(find_scene(scenes, settings.scene), settings, list_devices().at(device_index));
    tell_parent({{"passed", true}});
  } catch (const InputError& error) {
    tell_parent({{"refused", error.what()}});
  } catch (const std::exception& error) {
    tell_parent(
        {{"refused",
          fmt::format(
              "{} failed in a trial run: {} Look for a bad pointer, or an index out of bounds.",
              name, describe(error))}});
  }
  std::_Exit(0);
}

}  // namespace embers
