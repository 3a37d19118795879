#include "demo/run/memory.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/files/output_file.hpp"
#include "base/log.hpp"
#include "base/system/system.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

constexpr int memory_format = 1;
constexpr auto outcome_names = name_list("running", "closed", "crawled");

std::filesystem::path memory_file() {
  const std::filesystem::path folder = user_config_folder();
  return folder.empty() ? folder : folder / "embers" / "window.json";
}

// Any other setting can crash a driver or slow a frame.
Settings harmless_part(const Settings& settings) {
  Settings kept = live_defaults();
  kept.scene = settings.scene;
  kept.take(settings, untimed | incidental);
  kept.take(live_defaults(), of_machine);
  return kept;
}

}  // namespace

Memory Memory::load() {
  Memory memory;
  const std::filesystem::path path = memory_file();
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return memory;
  try {
    const Json saved = parse_json(read_file(path, mebi));
    memory.is_newer = saved.at("format").get<int>() > memory_format;
    if (memory.is_newer) throw InputError("a newer Embers wrote them.");
    memory.hint_seen = saved.value("hint_seen", false);
    if (saved.contains("place")) memory.place = saved["place"].get<WindowPlace>();
    if (!saved.contains("settings")) return memory;
    memory.settings = parse_settings(report_text(saved["settings"]), live_defaults());
    const std::string outcome = saved.value("last_run", "closed");
    if (outcome == "closed") return memory;
    memory.settings = harmless_part(*memory.settings);
    if (outcome == "running")
      memory.settings->take({.palette = memory.settings->palette}, of_scene);
    memory.remark =
        outcome == "running"
            ? "The last run crashed or is still open, so its scene and kernel settings were not "
              "restored."
            : "The last run crawled, so its size, count and kernel settings were not restored.";
  } catch (const std::exception& error) {
    log_message(
        fmt::format("warning: the settings in {} are not used: {}", path.string(), error.what()));
  }
  return memory;
}

void Memory::save(Outcome outcome) const try {
  const std::filesystem::path path = memory_file();
  if (path.empty() || is_newer) return;
  Json saved = {{"format", memory_format},
                {"last_run", outcome_names.at(static_cast<size_t>(outcome))},
                {"hint_seen", hint_seen}};
  if (place) saved["place"] = *place;
  if (settings) saved["settings"] = to_json(*settings);
  std::filesystem::create_directories(path.parent_path());
  write_file(path, report_text(saved));
} catch (const std::exception& error) {
  if (outcome != Outcome::running)
    log_message(fmt::format("warning: the settings are not remembered: {}", error.what()));
}

}  // namespace embers
