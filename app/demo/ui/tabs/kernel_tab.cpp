#include <fmt/format.h>

#include <bit>

#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/tabs.hpp"

namespace embers {
namespace {

void items_controls(View& view) {
  const uint32_t items =
      view.draft.items_per_work_item.value_or(view.status.resolved.items_per_work_item);
  const Refusal* refusal = refusal_of(view, "items_per_work_item");
  row_label("Items each",
            "Particles that each work-item moves; a change rebuilds the kernel. From 8 up, splat "
            "on a GPU gathers a work-group's particles in local memory first.");
  const float width = ImGui::GetContentRegionAvail().x;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float third = (width - 2 * gap) / 3;
  ImGui::BeginDisabled(refusal != nullptr);
  ImGui::SetNextItemWidth(width - third - gap);
  int octave = static_cast<int>(std::bit_width(items)) - 1;
  if (ImGui::SliderInt("##items", &octave, 0, std::countr_zero(max_items_per_work_item),
                       std::to_string(items).c_str(), ImGuiSliderFlags_NoInput)) {
    view.draft.items_per_work_item = 1U << octave;
  }
  ImGui::SameLine();
  if (toggle_button("auto##items", !view.draft.items_per_work_item, third))
    view.draft.items_per_work_item.reset();
  ImGui::EndDisabled();
  if (refusal != nullptr) remark(view, refusal->reason);
}

void other_local_sizes(View& view) {
  for (const KernelWork& work : view.status.kernels) {
    if (work.is_banded || &work == view.status.kernels.data()) continue;

    row_label(
        work.name,
        fmt::format("The local size of this kernel: a number, 'driver' or 'auto'. {}", work.help));
    if (const auto typed =
            text_field(fmt::format("##{}", work.name).c_str(), local_size_name(work.local_size)))
      set_from_text(view, "local_size", fmt::format("{}={}", work.name, *typed));
  }
}

void build_facts(const View& view) {
  const BuildFacts& build = view.status.build;
  const KernelLimits& limits = view.status.limits;
  // Drivers report a few bytes for a kernel that uses none.
  const auto amount = [](uint64_t bytes) {
    return bytes <= 8 ? "no" : format_bytes(bytes) + " of";
  };
  const FontScope font(view.theme.small);
  wrapped(
      fmt::format("Built in {} with {}. The main kernel has {} private memory and {} local memory.",
                  format_duration(build.ms), build.options.empty() ? "no options" : build.options,
                  amount(limits.private_bytes), amount(limits.local_bytes)),
      colours::dim);
  const Resources resources = view.status.resources.value_or(Resources());
  if (resources.registers)
    text(fmt::format("A work-item has {} registers.", *resources.registers), colours::dim);
  if (resources.spill_bytes.value_or(0) > 0)
    text(fmt::format("It spills {} bytes.", resources.spill_bytes.value_or(0)), colours::warning);
  if (build.log.empty()) {
    text("The build log is empty.", colours::dim);
  } else if (ImGui::CollapsingHeader("Build log")) {
    wrapped(build.log);
  }
}

}  // namespace

void kernel_tab(View& view) {
  if (!view.status.is_job) {
    items_controls(view);
    choice_row(
        view, "state",
        "Full is six floats, 24 bytes a particle. Compact is 16 bytes of fixed point, good to "
        "±32 m and ±32 m/s.",
        names_of(StateLayout{}), name_of(view.status.resolved.state));
  }
  choice_row(view, "renderer",
             "Points: the kernel writes a vertex buffer that GL draws. Splat: the kernel adds each "
             "particle to its pixel, and GL only tone-maps.",
             names_of(Renderer{}), name_of(view.status.resolved.renderer));
  row_label("Options",
            "Further options for the OpenCL compiler. Enter rebuilds; if that fails, the last "
            "good kernel runs on.");
  setting_field(view, "build_options", view.draft.build_options, "such as -cl-fast-relaxed-math");
  ImGui::Spacing();
  text("Local sizes of the other kernels", colours::accent);
  other_local_sizes(view);
  ImGui::Spacing();
  text("This build", colours::accent);
  build_facts(view);
}

}  // namespace embers
