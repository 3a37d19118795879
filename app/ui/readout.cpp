#include "ui/readout.hpp"

#include <fmt/format.h>

#include "core/kernel_file.hpp"
#include "core/text.hpp"
#include "measure/rates.hpp"
#include "ui/graph.hpp"
#include "ui/widgets.hpp"

namespace embers {
namespace {

struct Figure {
  std::string label;
  std::string value;
  std::string detail;
  ImU32 colour;
  std::string help;
};

void draw_figure(const View& view, const Figure& figure, bool measured, float width) {
  const FontScope font(view.theme.small);
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  one_row(figure.label, colours::dim, width);
  {
    const FontScope large(view.theme.large);
    text(measured ? figure.value : "–",
         view.history.summary()[Timing::frame].count > 0 ? figure.colour : colours::dim);
  }
  one_row(measured ? figure.detail : "", colours::text, width);
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  tooltip(figure.help);
}

std::string before_and_after(std::string_view what, double before_ms, double after_ms) {
  const auto side = [](double ms) { return ms > 0 ? format_duration(ms) : "…"; };
  if (before_ms <= 0) return fmt::format("{} {}", what, side(after_ms));
  return fmt::format("{} {} to {}", what, side(before_ms), side(after_ms));
}

// Whichever says more about the kernel.
std::string build_or_state(const Status& status) {
  for (size_t i = 0; i < status.parameters.size(); ++i) {
    const Parameter& parameter = status.parameters[i];
    if (parameter.cost == Parameter::Cost::rebuild) {
      return fmt::format("{} {}",
                         parameter.choices[static_cast<size_t>(status.parameter_values[i])],
                         parameter.name);
    }
  }
  return fmt::format("{} state", name_of(status.resolved.state));
}

std::string kernel_rate(const Status& status, const Rates& rates) {
  if (rates.interactions_per_s > 0)
    return format_rate(rates.interactions_per_s) + " interactions/s";
  if (status.kernels.front().bytes) return format_rate(rates.kernel_gb_s * 1e9) + "B/s";
  return fmt::format("{} {}/s", format_rate(rates.particles_per_s), status.noun);
}

}  // namespace

void draw_identity(const View& view, bool all) {
  const Status& status = view.status;
  const Resolved& run = status.resolved;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {7 * view.theme.scale, 0});
  {
    const FontScope font(view.theme.strong);
    text("Embers", colours::accent);
    ImGui::SameLine();
    one_row(status.device().name);
  }
  const FontScope font(view.theme.small);
  one_row(fmt::format("{} {}{}", status.device().platform, status.device().driver,
                      status.gl.software ? " · software GL" : ""),
          colours::dim);
  if (all) {
    one_row(fmt::format("local size {} · {} · {} · {} per item", local_size_name(run.local_size),
                        name_of(run.build), build_or_state(status), run.items_per_work_item));
  }
  ImGui::PopStyleVar();
  one_row(fmt::format(
      "{} · {} {} · {} · {}",
      status.kernel_file ? one_line(status.kernel_file->name(), 16) : std::string(status.scene),
      format_count(run.particles), status.noun, name_of(run.interop), name_of(run.renderer)));
}

void draw_figures(const View& view) {
  const Summary& summary = view.history.latest();
  const Rates rates = rates_of(view.status, summary);
  const auto fps = [](double rate) { return fmt::format("{:.{}f}", rate, rate < 99.95 ? 1 : 0); };
  const std::array<Figure, 3> figures{{
      {fmt::format("{} kernel", view.controls.paused ? "redraw" : view.status.kernels.front().name),
       format_duration(summary[view.status.main_kernel()].median), kernel_rate(view.status, rates),
       colours::accent,
       "The main kernel's median time on the device in a frame since the last change, and what it "
       "moves in that time: state read and written, and any vertices or fragments."},
      {"frame work", format_duration(summary[Timing::work].median),
       "p99 " + format_duration(summary[Timing::work].p99), colours::text,
       "The median frame with all of its GPU work finished. It leaves out the swap and the pacing, "
       "so vsync does not change it."},
      {"fps", fps(rates.fps), "1% low " + fps(rates.one_percent_low_fps), colours::text,
       "Frames a second over the whole frame, swap and pacing included. The "
       "1% low is the rate of the slowest 1% of frames: 1000 over their mean time in ms."},
  }};
  const float left = ImGui::GetCursorPosX();
  const float width = ImGui::GetContentRegionAvail().x;
  constexpr std::array starts{0.0F, 0.4F, 0.73F, 1.0F};
  for (size_t i = 0; i < figures.size(); ++i) {
    if (i > 0) ImGui::SameLine(left + width * starts.at(i));
    draw_figure(view, figures.at(i), summary[Timing::frame].count > 0,
                width * (starts.at(i + 1) - starts.at(i)));
  }
}

void draw_graphs(const View& view, float height) {
  constexpr std::array host{info_of(Timing::acquire), info_of(Timing::wait),
                            info_of(Timing::release), info_of(Timing::gl),
                            info_of(Timing::ui),      info_of(Timing::other)};
  std::vector<TimingInfo> kernels = view.status.device_timings();
  kernels.pop_back();  // the drawing
  const float each = std::max(std::floor((height - room_around_graph(view, host.size()) -
                                          room_around_graph(view, kernels.size())) /
                                         2),
                              24 * view.theme.scale);
  draw_graph(view, {"Frame work, on the host", Timing::work, host, &Medians::work_ms, false, each});
  draw_graph(view, {"Kernel time, on the device", Timing::kernels, kernels, &Medians::kernel_ms,
                    true, each});
}

Effect effect_of(const Mark& mark) {
  if (mark.incidental() || mark.before.kernel_ms <= 0 || mark.after.kernel_ms <= 0) return {};
  const double ratio = mark.after.kernel_ms / mark.before.kernel_ms;
  return {format_change(ratio),
          ratio > 1.1 ? colours::error : (ratio < 1 / 1.1 ? colours::good : colours::text)};
}

void draw_change(const View& view, const Mark& mark) {
  const FontScope font(view.theme.small);
  const Effect effect = effect_of(mark);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  one_row(mark.label() + (effect.change.empty() ? "" : ": " + effect.change), effect.colour);
  ImGui::PopStyleVar();
  one_row(before_and_after("kernel", mark.before.kernel_ms, mark.after.kernel_ms) + " · " +
              before_and_after("work", mark.before.work_ms, mark.after.work_ms),
          colours::dim);
}

void draw_state(const View& view) {
  const Controls& controls = view.controls;
  const FontScope font(view.theme.small);
  if (!controls.busy.empty()) return one_row(controls.busy, colours::warning);
  if (!controls.on_trial.empty())
    return one_row(fmt::format("Compiling and trying {}…", controls.on_trial), colours::warning);
  const auto first = std::ranges::find_if(
      view.status.readings, [](const Reading& reading) { return !reading.text.empty(); });
  const std::string reading = first == view.status.readings.end() ? "" : first->text;
  if (controls.paused) {
    return one_row(reading.empty() ? "Paused: the kernels only redraw" : "Paused · " + reading,
                   colours::warning);
  }
  if (controls.recording && controls.live)
    return one_row(fmt::format("Recording every frame: {:.1f} s", controls.recorded_seconds),
                   colours::dim);
  if (controls.kept_share < 0.9 && !controls.sweeping) {
    const double percent = std::max(100 * controls.kept_share, 1.0);
    return one_row(
        reading.empty()
            ? fmt::format("Cannot keep up: the scene runs at {:.0f}% of its speed", percent)
            : fmt::format("{:.0f}% speed · {}", percent, reading),
        colours::warning);
  }
  if (!controls.activity.empty()) return draw_activity(view);
  if (!reading.empty()) return one_row(reading, colours::dim);
  if (!controls.live) return one_row("One fixed step a frame", colours::dim);
  one_row(view.draft.speed == 1
              ? "Running in real time"
              : fmt::format("Running at {:.3g} times real time", view.draft.speed),
          colours::dim);
}

void draw_activity(const View& view) {
  if (view.controls.activity.empty()) return;
  const FontScope font(view.theme.small);
  one_row(fmt::format("{}… {:.0f}%", view.controls.activity, 100 * view.controls.activity_share),
          colours::dim);
}

void draw_baseline(const View& view) {
  if (!view.controls.baseline) return;
  const auto& [label, frames, pinned] = *view.controls.baseline;
  const Medians now = view.history.medians();
  const FontScope font(view.theme.small);
  wrapped(fmt::format("From the baseline ({}): {} · {}", label,
                      before_and_after("kernel", pinned.kernel_ms, now.kernel_ms),
                      before_and_after("work", pinned.work_ms, now.work_ms)),
          colours::baseline);
}

std::vector<const Warning*> pressing_warnings(const Status& status) {
  constexpr auto shown_elsewhere =
      name_list("vsync", "software-gl", "debug-kernel", "local-size", "drift");
  std::vector<const Warning*> pressing;
  for (const Warning& warning : status.warnings) {
    if (std::ranges::count(shown_elsewhere, warning.id) == 0) pressing.push_back(&warning);
  }
  return pressing;
}

}  // namespace embers
