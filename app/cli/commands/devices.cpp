#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/console_monitor.hpp"
#include "demo/experiments/device_check.hpp"
#include "demo/sharing/device_choice.hpp"
#include "demo/sharing/path_trials.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

// Also finds the one that `auto` takes.
std::vector<PathStatus> try_every_path(const Device& device, const Surface* surface,
                                       Interop& chosen) {
  if (surface == nullptr) return {};
  PathTrials trials(device, surface->window() == nullptr);
  for (const PathStatus& status : trials.statuses()) trials.works(status.path);
  if (std::ranges::count(trials.statuses(), PathStatus::State::works, &PathStatus::state) > 0)
    chosen = trials.choose(Interop::automatic);
  return trials.statuses();
}

std::string device_text(const Device& device, bool chosen, const std::vector<PathStatus>& paths,
                        Interop chosen_path) {
  const DeviceFacts& facts = device.facts;
  std::string text = fmt::format(
      "\n{}: {}{}\n   {}, {}, driver {}\n   {} compute units, {}, local size up to {}\n",
      device.index, facts.name, chosen ? " (chosen)" : "", name_of(facts.type), facts.platform,
      facts.driver, facts.compute_units, format_bytes(facts.memory_bytes), facts.max_local_size);
  for (const PathStatus& path : paths) {
    const bool works = path.state == PathStatus::State::works;
    text +=
        fmt::format("   {:<12}{}{}\n", name_of(path.path), works ? "works" : "no: " + path.reason,
                    path.path == chosen_path ? " (auto uses this)" : "");
  }
  return text;
}

void run_devices(const Arguments& arguments) {
  // With no GL at all, the OpenCL devices are still worth listing.
  const auto surface = any_surface(arguments.headless);
  const GlFacts gl = surface ? current_gl_facts() : GlFacts{};
  const std::vector<Device> devices = list_devices();
  const std::vector<DeviceFacts> facts = facts_of(devices);
  const size_t chosen = choose_device(facts, arguments.settings.device, gl);

  Json report = report_header(facts[chosen]);
  report["gl"] = to_json(gl);
  std::string text = "OpenGL: none, so no interop path was tried\n";
  if (surface)
    text = fmt::format("OpenGL: {}, version {}, {}\n", gl.renderer, gl.version,
                       surface->window() != nullptr ? "in a window" : "off screen");
  int failures = 0;
  for (const Device& device : devices) {
    Interop chosen_path = Interop::automatic;
    const std::vector<PathStatus> paths = try_every_path(device, surface.get(), chosen_path);
    text += device_text(device, device.index == chosen, paths, chosen_path);
    Json entry = to_json(device.facts);
    entry["index"] = device.index;
    entry["interop_paths"] = to_json(paths);
    if (arguments.checks_kernels && (arguments.settings.device.empty() || device.index == chosen)) {
      ConsoleMonitor monitor(true);
      for (const auto& [name, status, detail] : check_device(device, monitor)) {
        text += fmt::format("   {:<19}{}: {}\n", name, name_of(status), detail);
        entry["checks"].push_back(
            {{"name", name}, {"status", name_of(status)}, {"detail", detail}});
        failures += status == CaseStatus::failed ? 1 : 0;
      }
    }
    report["devices"].push_back(entry);
  }
  const std::vector<Warning> warnings =
      surface ? driver_warnings(gl, facts) : std::vector<Warning>();
  for (const Warning& warning : warnings) text += fmt::format("\n{}\n", warning.text);
  report["warnings"] = to_json(warnings);
  if (arguments.checks_kernels) {
    std::erase(text, '`');  // no driver's text may end the block
    text = fmt::format("```\nEmbers {} on {}\n{}```\n", version(), trim(operating_system()), text);
  }
  publish(arguments, report, text);
  if (failures > 0)
    throw Error("{} of the checks failed. Please put the block above in a bug report.", failures);
}

}  // namespace

const Subcommand devices_command{
    .name = "devices",
    .help = "List the OpenCL devices, and which interop paths work on each",
    .run = run_devices,
    .examples = {{{"See what this machine has", "devices"},
                  {"Check the kernels on each device, for a bug report", "devices --check"}}},
    .options =
        {
            json_option,
            headless_option,
            {"--check", "",
             "Run each scene's kernels against their references on each device; exit with 1 if one "
             "is "
             "wrong",
             [](Arguments& a, Text) { a.checks_kernels = true; }},
        },
    .takes = [](const Field& field) { return field.key == "device"; }};

}  // namespace embers
