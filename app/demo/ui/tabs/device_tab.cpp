#include <fmt/format.h>

#include <algorithm>

#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/tabs.hpp"

namespace embers {
namespace {

void device_list(View& view) {
  const auto& devices = view.status.devices;
  text("OpenCL device", colours::accent);
  tooltip("The particles move with you to the new device.");
  for (size_t i = 0; i < devices.size(); ++i) {
    if (ImGui::RadioButton(fmt::format("##device {}", i).c_str(), i == view.status.device_index)) {
      // A name means the same on another machine; an index is for telling twins apart.
      const bool unique = std::ranges::count(devices, devices[i].name, &DeviceFacts::name) == 1;
      view.draft.device = unique ? devices[i].name : std::to_string(i);
    }
    ImGui::SameLine();
    wrapped(fmt::format("{} ({}, {})", devices[i].name, name_of(devices[i].type),
                        format_bytes(devices[i].memory_bytes)));
  }
}

std::string path_note(const View& view, const PathStatus& path) {
  if (path.path == view.status.resolved.interop) return "in use";
  if (path.state == PathStatus::State::fails) return path.reason;
  if (path.state == PathStatus::State::works) return "works";
  return view.draft.interop == Interop::automatic
             ? fmt::format("not tried: {} comes first", name_of(view.status.resolved.interop))
             : "not tried: choose it to try";
}

void path_list(View& view) {
  ImGui::Spacing();
  text("Interop path", colours::accent);
  tooltip(
      "How the kernel's output reaches OpenGL. Each path must first pass a round trip in a "
      "separate process.");
  std::vector<std::string> refusals(names_of(Interop{}).size());
  for (const PathStatus& path : view.status.paths) {
    if (path.state == PathStatus::State::fails)
      refusals.at(static_cast<size_t>(path.path)) = path.reason;
  }
  const auto clicked = choice_buttons(names_of(Interop{}), static_cast<size_t>(view.draft.interop),
                                      static_cast<size_t>(view.status.resolved.interop), refusals);
  if (clicked) view.draft.interop = static_cast<Interop>(*clicked);
  const FontScope font(view.theme.small);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, view.theme.scale});
  for (const PathStatus& path : view.status.paths) {
    const bool in_use = path.path == view.status.resolved.interop;
    text(name_of(path.path), in_use ? colours::good : colours::text);
    ImGui::SameLine(ImGui::GetFontSize() * 6);
    wrapped(path_note(view, path), in_use ? colours::good : colours::dim);
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

}  // namespace

void device_tab(View& view) {
  device_list(view);
  path_list(view);
  choice_row(view, "vsync",
             "Wait for the display at each swap, so that the picture does not tear. Frame work "
             "leaves that wait out.",
             name_list("off", "on"));
  row_label(
      "Fps limit",
      "A number, 'auto' for the monitor's rate, or 'off'. The scene keeps real time at any rate.");
  const auto limit = view.draft.fps_limit;
  setting_field(view, "fps_limit",
                limit == monitor_rate ? "auto" : (limit ? std::to_string(*limit) : "off"));

  const FontScope font(view.theme.small);
  wrapped(fmt::format("OpenGL {} on {}. Particles and output take {}.", view.status.gl.version,
                      view.status.gl.renderer, format_bytes(view.status.device_bytes)),
          colours::dim);
}

}  // namespace embers
