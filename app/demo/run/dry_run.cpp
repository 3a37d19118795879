#include "demo/run/dry_run.hpp"

#include <nlohmann/json.hpp>

#include "base/system/child_link.hpp"
#include "base/system/system.hpp"
#include "demo/frame/frame.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

constexpr double build_limit_s = 120;
constexpr double model_limit_s = 5;
constexpr double frame_limit_s = 30;
constexpr uint64_t model_particles = 64;

// Each message of the child may give a new time limit, for what comes next.
void watch_dry_run(const Settings& settings, size_t device_index,
                   const std::atomic<bool>& cancelled) {
  const std::string name = settings.kernel->name();
  constexpr const char* advice = "Look for a bad pointer, or an index out of bounds.";
  ChildLink child(own_executable(), {"child", "dry-run", std::to_string(device_index)});
  child.send({{"settings", report_text(to_json(settings))},
              {"path", settings.kernel->path.string()},
              {"source", settings.kernel->source}});
  double limit_s = build_limit_s;
  try {
    while (const auto told = child.receive(limit_s, [&] { return cancelled.load(); })) {
      if (told->contains("passed")) return;
      limit_s = told->value("limit_s", limit_s);
    }
  } catch (const ChildLost& lost) {
    if (lost.result.end == ChildResult::End::timed_out)
      throw InputError(
          "{} did not end in a dry run, and was stopped after {:.0f} s. Look for an endless loop.",
          name, limit_s);
    throw InputError("{} crashed in a dry run ({} {}). {}", name,
                     lost.result.end == ChildResult::End::crashed ? "signal" : "status",
                     lost.result.code, advice);
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    throw InputError("{} failed in a dry run: {} {}", name, error.what(), advice);
  }
}

// A few particles through a whole life with the mouse in use, then one frame of many.
void run_dry_frames(const Scene& scene, Settings settings, const Device& device) {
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

DryRun::DryRun(const Settings& settings, size_t device_index)
    : result_(std::async(std::launch::async, watch_dry_run, settings, device_index,
                         std::cref(cancelled_))) {}

void serve_dry_run(Scenes scenes, size_t device_index) {
  serve_parent([&](const Message& request) -> Message {
    Settings settings = parse_settings(request.value("settings", ""));
    settings.kernel = std::make_shared<KernelFile>(
        kernel_file_of(request.value("path", ""), request.value("source", "")));
    run_dry_frames(find_scene(scenes, settings.scene), settings, list_devices().at(device_index));
    return {{"passed", true}};
  });
}

}  // namespace embers
