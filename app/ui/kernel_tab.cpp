#include <fmt/format.h>

#include <bit>

#include "core/error.hpp"
#include "ui/local_size_slider.hpp"
#include "ui/tabs.hpp"
#include "ui/widgets.hpp"

namespace embers {
namespace {

void local_size_controls(View& view) {
  std::optional<size_t>& wanted = view.draft.local_size;
  row_label("Local size",
            "Type any size and press Enter. 'driver' passes no size, and leaves the choice to the "
            "driver.");
  const float third = (ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3;
  ImGui::SetNextItemWidth(third);
  setting_field(view, "local_size", local_size_name(view.status.resolved.local_size));
  ImGui::SameLine();
  if (toggle_button("driver", wanted == driver_local_size, third)) wanted = driver_local_size;
  ImGui::SameLine();
  if (toggle_button("auto##local size", !wanted, third)) {
    wanted.reset();
    view.draft.named_local_sizes.clear();
  }
  if (const auto size = local_size_slider(view)) wanted = size;
}

void items_controls(View& view) {
  const uint32_t items = view.status.resolved.items_per_work_item;
  row_label("Items each",
            "Particles that each work-item moves; a change rebuilds the kernel. From 8 up, splat "
            "on a GPU gathers a work-group's particles in local memory first.");
  const float width = ImGui::GetContentRegionAvail().x;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float third = (width - 2 * gap) / 3;
  ImGui::SetNextItemWidth(width - third - gap);
  int octave = static_cast<int>(std::bit_width(items)) - 1;
  if (ImGui::SliderInt("##items", &octave, 0, std::countr_zero(max_items_per_work_item),
                       std::to_string(items).c_str(), ImGuiSliderFlags_NoInput)) {
    view.draft.items_per_work_item = 1U << octave;
  }
  ImGui::SameLine();
  if (toggle_button("auto##items", !view.draft.items_per_work_item, third))
    view.draft.items_per_work_item.reset();
}

void other_local_sizes(View& view) {
  for (const KernelWork& work : view.status.kernels) {
    if (!work.tunable || &work == view.status.kernels.data()) continue;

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
  const FontScope font(view.theme.small);
  wrapped(
      fmt::format("Built in {} with {}. The main kernel has {} of private and {} of local memory.",
                  format_duration(build.ms), build.options.empty() ? "no options" : build.options,
                  format_bytes(limits.private_bytes), format_bytes(limits.local_bytes)),
      colours::dim);
  if (build.log.empty()) {
    text("The build log is empty.", colours::dim);
  } else if (ImGui::CollapsingHeader("Build log")) {
    wrapped(build.log);
  }
}

}  // namespace

void setting_field(View& view, const char* key, std::string_view shown, const char* hint) {
  if (const auto typed = text_field(fmt::format("##{}", key).c_str(), shown, hint))
    set_from_text(view, key, *typed);
}

void set_from_text(View& view, std::string_view key, std::string_view value) {
  try {
    find_field(key).parse(view.draft, value);
  } catch (const InputError& error) {
    view.controls.notice = fmt::format("Not changed: {}", error.what());
    view.controls.notice_is_error = true;
  }
}

void kernel_tab(View& view) {
  const Resolved& run = view.status.resolved;
  local_size_controls(view);
  choice_row("Build",
             "Debug kernels are unoptimised, and report the first particle with a bad index or a "
             "value that is not finite (D).",
             view.draft.build, run.build);
  items_controls(view);
  choice_row("State",
             "Full is six floats, 24 bytes a particle. Compact is 16 bytes of fixed point, good to "
             "±32 m and ±32 m/s.",
             view.draft.state, run.state);
  row_label("Options",
            "Further options for the OpenCL compiler. Enter rebuilds; if that fails, the last good "
            "kernel runs on.");
  setting_field(view, "build_options", view.draft.build_options, "such as -cl-fast-relaxed-math");
  build_facts(view);
  text("Local sizes of the other kernels", colours::dim);
  other_local_sizes(view);
}

}  // namespace embers
