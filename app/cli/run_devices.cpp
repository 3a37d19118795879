#include "cli/commands.hpp"
#include "diagnose/warnings.hpp"
#include "interop/device_choice.hpp"
#include "interop/paths.hpp"
#include "interop/trial.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

std::vector<PathStatus> try_every_path(const Device& device, const Surface* surface) {
  if (surface == nullptr) return {};
  PathTrials trials(device, surface->window() == nullptr);
  for (const InteropPath& path : interop_paths) trials.works(path.id);
  return trials.statuses();
}

std::string device_text(const Device& device, bool chosen, const std::vector<PathStatus>& paths) {
  const DeviceFacts& facts = device.facts;
  std::string text = fmt::format(
      "\n{}: {}{}\n   {}, {}, driver {}\n   {} compute units, {}, local size up to {}\n",
      device.index, facts.name, chosen ? " (chosen)" : "", name_of(facts.type), facts.platform,
      facts.driver, facts.compute_units, format_bytes(facts.memory_bytes), facts.max_local_size);
  bool first_working = true;
  for (const PathStatus& path : paths) {
    const bool works = path.state == PathStatus::State::works;
    text +=
        fmt::format("   {:<12}{}{}\n", name_of(path.path), works ? "works" : "no: " + path.reason,
                    works && std::exchange(first_working, false) ? " (auto uses this)" : "");
  }
  return text;
}

}  // namespace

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
  for (const Device& device : devices) {
    const std::vector<PathStatus> paths = try_every_path(device, surface.get());
    text += device_text(device, device.index == chosen, paths);
    Json entry = to_json(device.facts);
    entry["index"] = device.index;
    entry["interop_paths"] = to_json(paths);
    report["devices"].push_back(entry);
  }
  const std::vector<Warning> warnings =
      surface ? driver_warnings(gl, facts) : std::vector<Warning>();
  for (const Warning& warning : warnings) text += fmt::format("\n{}\n", warning.text);
  report["warnings"] = to_json(warnings);
  publish(arguments, report, text);
}

}  // namespace embers
