#include "ui/unit_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ui/widgets.hpp"

namespace embers {
namespace {

// A bar for each warp, filled as far as its lanes have work. Groups alternate in colour.
void draw_warps(const View& view, const Resources& launch, size_t groups, size_t places) {
  constexpr std::array busy{colours::accent, IM_COL32(255, 214, 160, 255)};
  constexpr ImU32 idle = IM_COL32(150, 46, 62, 255);
  ImGui::Dummy({0, 2 * view.theme.scale});
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::GetContentRegionAvail().x, std::round(31 * view.theme.scale));
  ImGui::Dummy({size.x, size.y + 3 * view.theme.scale});
  const float each = size.x / static_cast<float>(std::max<size_t>(places, 64));
  const size_t warps_each = std::max<size_t>(launch.warps_each(), 1);
  for (size_t warp = 0; warp < places; ++warp) {
    const float left = std::round(origin.x + each * static_cast<float>(warp));
    const float right =
        std::round(origin.x + each * static_cast<float>(warp + 1)) - (each > 3 ? 1.0F : 0);
    const auto fill = [&](float from, float to, ImU32 colour) {
      ImGui::GetWindowDrawList()->AddRectFilled({left, std::round(origin.y + size.y * from)},
                                                {right, std::round(origin.y + size.y * to)},
                                                colour);
    };
    if (warp >= groups * warps_each) {
      fill(0, 1, colours::control);
      continue;
    }
    const bool is_last = warp % warps_each == warps_each - 1;
    const float unused =
        is_last ? static_cast<float>(launch.idle_lanes()) / static_cast<float>(launch.lanes) : 0;
    if (unused > 0) fill(0, unused, idle);
    fill(unused, 1, busy.at(warp / warps_each % busy.size()));
  }
}

std::string unit_caption(const Resources& launch) {
  if (launch.group_items == driver_local_size)
    return "The driver chooses the size, and does not say which.";
  const std::string idle =
      launch.idle_lanes() == 0
          ? ""
          : fmt::format(" Each group leaves {} lane{} idle (red).", launch.idle_lanes(),
                        launch.idle_lanes() == 1 ? "" : "s");
  const std::optional<Occupancy> room = launch.occupancy();
  if (!room)
    return fmt::format("A group of {} takes {} bar{}.{} {}", launch.group_items,
                       launch.warps_each(), launch.warps_each() == 1 ? "" : "s", idle,
                       launch.on_cpu ? "A core runs one group at a time."
                                     : "How many groups share a compute unit is not known here.");
  if (room->groups == 0)
    return fmt::format("No group of {} fits. The limit is {}.", launch.group_items,
                       limit_name(launch, room->limited_by));
  return fmt::format(
      "{} group{} of {} fill{} {} of its {} warps.{}{}", room->groups, room->groups == 1 ? "" : "s",
      launch.group_items, room->groups == 1 ? "s" : "", room->warps(), room->most_warps, idle,
      room->share() < 1 ? fmt::format(" The limit is {}.", limit_name(launch, room->limited_by))
                        : "");
}

std::pair<std::string, ImU32> finding_of(const Slowdown& reason) {
  constexpr auto words = name_list(
      "slow because lanes stand idle", "slow because so many groups must start",
      "too few warps to hide the waits for memory", "the last groups leave the device part empty");
  return {fmt::format("Measured: {}.", words.at(static_cast<size_t>(reason.handicap))),
          colours::warning};
}

// With no figure: the comparison beside it has the live one.
std::pair<std::string, ImU32> measured_finding(const View& view, size_t size) {
  const std::string_view kernel = view.graphed.kernels.front().name;
  const std::vector<KernelSweep>& sweeps = view.findings.sweeps;
  const auto sweep = std::ranges::find(sweeps, kernel, &KernelSweep::kernel);
  if (view.controls.sweeping) return {"", colours::dim};
  for (const Evidence& evidence : view.findings.evidence) {
    if (evidence.kernel == kernel && evidence.local_size.x == size && evidence.slowed_by)
      return finding_of(*evidence.slowed_by);
  }
  if (sweep == sweeps.end() || !sweep->winner)
    return {view.controls.live ? "Press S to measure why some sizes are slow." : "", colours::dim};
  const Candidate* swept = sweep->find({size});
  if (swept == nullptr || swept->empty.count == 0)
    return {"The sweep did not time this size.", colours::dim};
  if (!is_slow_size(swept->result.ms, sweep->best()->result.ms))
    return {"Measured: among the fastest sizes.", colours::good};
  if (!swept->slowed_by)
    return {"Measured: slow, but not for a reason shown here.", colours::warning};
  return finding_of(*swept->slowed_by);
}

}  // namespace

void draw_unit_picture(const View& view, size_t size) {
  const FontScope font(view.theme.small);
  const float bottom = ImGui::GetCursorPosY() + std::round(unit_picture_height * view.theme.scale);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, view.theme.scale});
  if (view.graphed.resources) {
    Resources launch = *view.graphed.resources;
    launch.group_items = size;
    const std::optional<Occupancy> room = launch.occupancy();
    one_row(
        room ? fmt::format("One compute unit. Each bar is a warp: {} lanes in step.", launch.lanes)
             : fmt::format("One work-group. Each bar is {} lane{} in step.", launch.lanes,
                           launch.lanes == 1 ? "" : "s"),
        colours::dim);
    tooltip(fmt::format(
        "This device has {} compute units. Each runs whole work-groups, cut into warps whose lanes "
        "run one work-item each, in step. While a GPU's warp waits for memory, its unit runs "
        "another, so it needs many.",
        launch.compute_units));
    draw_warps(view, launch, room ? room->groups : 1,
               room ? room->most_warps : launch.warps_each());
    wrapped(unit_caption(launch));
    const auto [finding, colour] = measured_finding(view, size);
    one_row(finding, colour);
  }
  ImGui::PopStyleVar();
  ImGui::SetCursorPosY(bottom - ImGui::GetStyle().ItemSpacing.y);
  ImGui::Dummy({0, 0});
}

}  // namespace embers
