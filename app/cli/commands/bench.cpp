#include "base/error.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands.hpp"
#include "demo/gl/surface.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/window/demo.hpp"
#include "measure/device/ceilings.hpp"
#include "measure/runner.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/bench_report.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

constexpr Budget frame_budget{
    .warm_up_ms = 0, .sampling_ms = 3000, .min_samples = 5, .max_samples = 600};

// A slower plain frame would make the bench drag.
constexpr double slowest_plain_ms = 3000;

bool display_opens() {
  try {
    open_window({16, 16}, SurfaceKind::hidden_window);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// From a fresh start of its own: all that the host and the device do to move the particles.
double time_bare_steps(const Simulation& live, uint32_t steps) {
  const std::unique_ptr<Simulation> run = live.clone();
  run->fill();
  run->run({}, {});  // a driver may compile at the first launch
  run->populate();
  run->context.queue.finish();
  const Stopwatch watch;
  uint32_t done = 0;
  for (; done < steps; done += run->pace().steps) run->run({}, {});
  run->context.queue.finish();
  return watch.elapsed_ms() / done;
}

BenchRun time_frames(Demo& demo, const Settings& settings, uint32_t settle_frames,
                     Monitor& monitor) {
  LiveRun& run = demo.run();
  try {
    run.apply(settings);
  } catch (const std::exception& error) {
    return {.skipped = describe(error)};
  }
  for (uint32_t passed = 0; passed < settle_frames; ++passed) {
    run.simulation().run({}, {}).back().event.wait();
    monitor.checkpoint();
  }
  const auto frame = [&] {
    const Stopwatch watch;
    if (!demo.frame()) throw Cancelled();
    return watch.elapsed_ms();
  };
  const auto drew_particles = [&] {
    const uint64_t seen = run.coverage().particles_on_screen;
    return seen > 0 && seen <= run.status().resolved.particles;
  };
  measure({"the frame", frame, drew_particles}, frame_budget, monitor);
  run.settle();
  if (!timing_changes(settings, run.settings()).empty())
    throw Error("a setting was changed in the window during the bench.");
  return {.resolved = run.status().resolved,
          .summary = run.history().summary(),
          .main_kernel = run.status().main_kernel(),
          .rates = rates_of(run.status(), run.history().summary()),
          .readings = run.status().readings,
          .coverage = run.coverage()};
}

// What most CL-GL demos do: a vertex buffer drawn as points, shared if the driver can, else copied.
Settings plain_way(const Scene& scene, Settings settings, const Status& status) {
  settings.renderer = Renderer::points;
  settings.state = StateLayout::full;
  settings.items_per_work_item = 1;
  find_field("set").parse(settings, scene.plain_set);
  const bool shares = status.paths.front().state == PathStatus::State::works;
  settings.interop = shares ? Interop::gl_sharing : Interop::copy;
  return settings;
}

struct SceneCase {
  const Scene* scene;
  BenchCase entry;
};

// Every scene's own cases, unless a flag says which scene is meant or changes one.
std::vector<SceneCase> bench_cases(const Arguments& arguments, const DeviceFacts& device) {
  const Settings& asked = arguments.settings;
  Settings untouched = asked;
  untouched.take({}, of_scene);
  std::vector<SceneCase> cases;
  for (const Scene* scene : arguments.scenes) {
    if (scene->name != asked.scene && (arguments.scene_is_named || untouched != asked)) continue;
    const bool small_gpu = device.is_small_gpu();
    const auto entries = device.type == DeviceType::cpu ? scene->cpu_bench : scene->gpu_bench;
    if (asked.particles || small_gpu) {
      cases.push_back({scene,
                       {.particles = asked.particles.value_or(scene->integrated_particles),
                        .bare_steps = entries.front().bare_steps}});
      continue;
    }
    for (const BenchCase& entry : entries) cases.push_back({scene, entry});
  }
  return cases;
}

// `plain_ms_each` carries the plain way's time for a particle from one row of a scene to the next.
BenchRow time_row(Demo& demo, const Bench& bench, const SceneCase& subject,
                  const std::string& stage, double& plain_ms_each, Monitor& monitor) {
  const auto& [scene, entry] = subject;
  Settings ours = bench.settings;
  ours.scene = scene->name;
  ours.particles = entry.particles;
  find_field("set").parse(ours, entry.set);
  BenchRow row{.scene = ours.scene,
               .particles = entry.particles,
               .set = std::string(entry.set),
               .bare_steps = entry.bare_steps,
               .settle_frames = entry.settle_frames};
  monitor.begin_stage(stage);
  row.ours = time_frames(demo, ours, entry.settle_frames, monitor);
  if (entry.bare_steps > 0 && row.ours.skipped.empty())
    row.bare_step_ms = time_bare_steps(demo.run().simulation(), entry.bare_steps);
  if (scene->draws_solids) return row;

  if (!entry.set.empty()) {
    row.plain = {.skipped = fmt::format("it has no {}.", split(entry.set, ',').front())};
    return row;
  }

  monitor.begin_stage(stage + ", the plain way");
  const auto count = static_cast<double>(entry.particles);
  if (plain_ms_each * count > slowest_plain_ms) {
    row.plain = {.skipped = "a frame would take over " + format_duration(slowest_plain_ms) + "."};
    return row;
  }
  row.plain = time_frames(demo, plain_way(*scene, ours, bench.status), 0, monitor);
  plain_ms_each = row.plain->summary[Timing::work].median / count;
  return row;
}

void run_bench(const Arguments& arguments) {
  catch_interrupts();
  Settings settings = arguments.settings;
  settings.ui = UiMode::overlay;
  settings.vsync = false;
  settings.streaks = 0;    // the plain way has none
  settings.particles = 1;  // leaves the device's memory to the ceilings
  Bench bench{.headless = arguments.headless || !display_opens()};
  Demo demo(settings, {.scenes = arguments.scenes,
                       .headless = bench.headless,
                       .live = false,
                       .device_is_saved = arguments.device_is_saved,
                       .interop_is_saved = arguments.interop_is_saved});
  bench.settings = demo.run().settings();
  bench.settings.particles = arguments.settings.particles;
  bench.status = demo.run().status();
  const bool finished = measure_until_interrupted(bench.status.warnings, [&](Monitor& monitor) {
    const std::vector<SceneCase> cases = bench_cases(arguments, bench.status.device());
    bench.ceilings = measure_ceilings(demo.run().simulation().context, monitor);
    if (bench.status.device().clock_scale == 1)
      append(bench.status.warnings, clock_warnings(bench.status.device(), bench.ceilings, {}));
    double plain_ms_each = 0;
    for (const SceneCase& subject : cases) {
      if (!bench.rows.empty() && bench.rows.back().scene != subject.scene->name) plain_ms_each = 0;
      const std::string stage =
          fmt::format("[{}/{}] {}, {}", bench.rows.size() + 1, cases.size(), subject.scene->name,
                      format_count(subject.entry.particles));
      bench.rows.push_back(time_row(demo, bench, subject, stage, plain_ms_each, monitor));
    }
  });
  publish(arguments, bench_report(bench), bench_markdown(bench));
  if (!finished) throw Cancelled();
  if (std::ranges::none_of(bench.rows,
                           [](const BenchRow& row) { return row.ours.skipped.empty(); })) {
    throw Error("no count could be run: {}", bench.rows.front().ours.skipped);
  }
}

}  // namespace

const Subcommand bench_command{
    .name = "bench",
    .help = "Measure this machine's ceilings, and the plain way beside Embers' own",
    .run = run_bench,
    .examples = {{{"Measure every scene, as Markdown to post", "bench"},
                  {"Measure one scene at one count, and keep the report",
                   "bench --scene flow --particles 4Mi --json flow.json"}}},
    .options =
        {
            json_option,
            headless_option,
            include_option,
            kernel_option,
            config_option,
        },
    .takes = [](const Field& field) {
      return std::ranges::count(name_list("scene", "preset", "particles", "local_size",
                                          "items_per_work_item", "state", "set", "build",
                                          "build_options", "interop", "renderer", "device", "size"),
                                field.key) > 0;
    }};

}  // namespace embers
