#include "cli/bench_table.hpp"
#include "cli/commands.hpp"
#include "core/error.hpp"
#include "demo/demo.hpp"
#include "measure/report.hpp"
#include "measure/runner.hpp"
#include "render/surface.hpp"

#include "cli/console_monitor.hpp"

namespace embers {
namespace {

constexpr Budget frame_budget{
    .warm_up_ms = 0, .sampling_ms = 3000, .min_samples = 5, .max_samples = 600};

// A slower plain frame would take the bench past its minute.
constexpr double slowest_plain_ms = 3000;

bool display_opens() {
  try {
    open_window({16, 16}, false);
    return true;
  } catch (const Error&) {
    return false;
  }
}

BenchRun time_frames(Demo& demo, const Settings& settings, Monitor& monitor) {
  try {
    demo.apply(settings);
  } catch (const std::exception& error) {
    return {.skipped = describe(error)};
  }
  const auto frame = [&] {
    const Stopwatch watch;
    if (!demo.frame()) throw Error("the bench was stopped.");
    return watch.elapsed_ms();
  };
  const auto drew_particles = [&] {
    const uint64_t seen = demo.coverage().particles_on_screen;
    return seen > 0 && seen <= demo.status().resolved.particles;
  };
  measure({"the frame", frame, drew_particles}, frame_budget, monitor);
  demo.settle();
  if (!timing_changes(settings, demo.settings()).empty())
    throw Error("a setting was changed in the window during the bench.");
  return {.resolved = demo.status().resolved,
          .summary = demo.history().summary(),
          .step_gb_s = rates_of(demo.status(), demo.history().summary()).step_gb_s,
          .coverage = demo.coverage()};
}

// What most CL-GL demos do: a vertex buffer drawn as points, shared if the driver can, else copied.
Settings plain_way(Settings settings, const Status& status) {
  settings.renderer = Renderer::points;
  settings.state = StateLayout::full;
  settings.items_per_work_item = 1;
  const bool shares = status.paths.front().state == PathStatus::State::works;
  settings.interop = shares ? Interop::gl_sharing : Interop::copy;
  return settings;
}

std::vector<uint64_t> bench_counts(const Settings& settings, const DeviceFacts& device) {
  if (settings.particles) return {*settings.particles};
  if (device.type == DeviceType::cpu) return {256 * kibi, mebi, 4 * mebi};
  return {mebi, 16 * mebi, 256 * mebi, gibi};
}

}  // namespace

void run_bench(const Arguments& arguments) {
  Settings settings = arguments.settings;
  settings.ui = UiMode::overlay;
  settings.vsync = false;
  settings.particles = 1;  // leaves the device's memory to the ceilings
  Bench bench{.headless = arguments.headless || !display_opens()};
  Demo demo(settings, {.headless = bench.headless,
                       .paced = false,
                       .device_is_saved = arguments.device_is_saved,
                       .interop_is_saved = arguments.interop_is_saved});
  settings = demo.settings();
  bench.settings = settings;
  bench.settings.particles = arguments.settings.particles;
  bench.status = demo.status();
  {
    ConsoleMonitor monitor;
    const std::vector<uint64_t> counts = bench_counts(bench.settings, bench.status.device());
    auto next = [&, number = 0](std::string_view what) mutable {
      monitor.begin_stage(fmt::format("[{}/{}] {}", ++number, 2 * counts.size(), what));
    };
    bench.ceilings = measure_ceilings(demo.simulation().context, monitor);

    double plain_ms_each = 0;
    for (const uint64_t count : counts) {
      settings.particles = count;
      BenchRow& row = bench.rows.emplace_back(BenchRow{settings.scene, count});
      next(format_count(count) + " particles, Embers");
      row.ours = time_frames(demo, settings, monitor);
      next(format_count(count) + " particles, the plain way");
      if (plain_ms_each * static_cast<double>(count) > slowest_plain_ms) {
        row.plain.skipped = "a frame would take over " + format_duration(slowest_plain_ms) + ".";
        continue;
      }
      row.plain = time_frames(demo, plain_way(settings, bench.status), monitor);
      plain_ms_each = row.plain.summary[Timing::work].median / static_cast<double>(count);
    }
  }
  publish(arguments, bench_report(bench), bench_markdown(bench));
  if (std::ranges::none_of(bench.rows,
                           [](const BenchRow& row) { return row.ours.skipped.empty(); })) {
    throw Error("no count could be run: {}", bench.rows.front().ours.skipped);
  }
}

}  // namespace embers
