#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "demo/ui/parts.hpp"
#include "demo/ui/widgets.hpp"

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

std::string shortage(const Resources& launch, const Occupancy& room) {
  switch (room.limited_by) {
    case Occupancy::Limit::registers:
      return fmt::format("Each needs {} of the unit's {} registers, which hold its variables.",
                         format_whole(launch.warp_registers() * room.warps_each),
                         format_whole(unit_registers));
    case Occupancy::Limit::local_memory:
      return fmt::format("Each needs {} of the unit's {} of __local memory.",
                         format_bytes(launch.local_bytes),
                         format_bytes(launch.unit.value_or(UnitLimits()).local_bytes));
    case Occupancy::Limit::groups:
      return "A unit takes no more groups than that.";
    case Occupancy::Limit::warps:
      break;
  }
  return room.share() < 1 ? "The rest is too little for another." : "";
}

std::string unit_caption(const Resources& launch) {
  if (launch.group_items == driver_local_size)
    return "The driver chooses the size, and does not say which.";
  const std::string idle = launch.idle_lanes() == 0
                               ? ""
                               : fmt::format("\nRed: {} of a bar's {} lanes have no work-item.",
                                             launch.idle_lanes(), launch.lanes);
  const std::optional<Occupancy> room = launch.occupancy();
  if (!room)
    return fmt::format(
        "A group of {} takes {}.{}{}", launch.group_items, counted(launch.warps_each(), "bar"),
        launch.on_cpu ? "" : " How many groups run at once is not known here.", idle);
  return fmt::format("{} of {} fit{}: {} of {} bars. {}{}", counted(room->groups, "group"),
                     launch.group_items, room->groups == 1 ? "s" : "", room->warps(),
                     room->most_warps, shortage(launch, *room), idle);
}

std::pair<std::string, ImU32> finding_of(const Slowdown& reason) {
  constexpr auto words = name_list(
      "the red lanes take their turn, and do nothing", "starting so many groups takes the time",
      "while a warp waits for its data, the unit has too few others to run",
      "the last groups leave other units with nothing to do");
  return {
      fmt::format(
          "Timed slower: {}{}.", words.at(static_cast<size_t>(reason.handicap)),
          reason.also_lacks_warps ? ". And too few warps can run while others wait for data" : ""),
      colours::warning};
}

// With no figure: the comparison beside it has the live one.
std::pair<std::string, ImU32> measured_finding(const View& view, size_t size) {
  const std::string_view kernel = view.graphed.kernels.front().name;
  const std::vector<KernelSweep>& sweeps = view.measured.sweeps;
  const auto sweep = std::ranges::find(sweeps, kernel, &KernelSweep::kernel);
  if (view.controls.sweeping) return {"", colours::dim};
  for (const Evidence& evidence : view.measured.evidence) {
    if (evidence.kernel == kernel && evidence.local_size.x == size && evidence.slowed_by)
      return finding_of(*evidence.slowed_by);
  }
  if (sweep == sweeps.end() || !sweep->winner)
    return {view.controls.live ? "Press S to measure why some sizes are slow." : "", colours::dim};
  const Candidate* swept = sweep->find({size});
  if (swept == nullptr || swept->empty.count == 0)
    return {"The sweep did not time this size.", colours::dim};
  if (!is_slow_size(swept->result.ms, sweep->best()->result.ms))
    return {"Timed among the fastest sizes.", colours::good};
  if (!swept->slowed_by)
    return {"Timed slower, but not for a reason shown here.", colours::warning};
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
        room ? fmt::format("1 of {} GPU units. A bar (warp) runs {} work-items at once.",
                           launch.compute_units, launch.lanes)
             : fmt::format("One group. A bar runs {} at once.", counted(launch.lanes, "work-item")),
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
    wrapped(finding, colour);
  }
  ImGui::PopStyleVar();
  ImGui::SetCursorPosY(bottom - ImGui::GetStyle().ItemSpacing.y);
  ImGui::Dummy({0, 0});
}

}  // namespace embers
