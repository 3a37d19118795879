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
  std::array<std::string, 2> details;
  ImU32 colour;
  std::string_view help;
};

void draw_figure(const View& view, const Figure& figure, bool measured) {
  const FontScope font(view.theme.small);
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  text(figure.label, colours::dim);
  {
    const FontScope large(view.theme.large);
    text(measured ? figure.value : "–", figure.colour);
  }
  for (const std::string& detail : figure.details) text(measured ? detail : "");
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  tooltip(figure.help);
}

std::string before_and_after(std::string_view what, double before_ms, double after_ms) {
  const auto side = [](double ms) { return ms > 0 ? format_duration(ms) : "…"; };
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

std::array<std::string, 2> kernel_rates(const Status& status, const Rates& rates) {
  if (rates.interactions_per_s > 0)
    return {format_rate(rates.interactions_per_s), "interactions/s"};
  return {status.kernels.front().bytes ? format_rate(rates.kernel_gb_s * 1e9) + "B/s"
                                       : "bytes not counted",
          fmt::format("{} {}/s", format_rate(rates.particles_per_s), status.noun)};
}

}  // namespace

void draw_identity(const View& view) {
  const DeviceFacts& device = view.status.device();
  const Resolved& run = view.status.resolved;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {7 * view.theme.scale, view.theme.scale});
  {
    const FontScope font(view.theme.strong);
    text("Embers", colours::accent);
    ImGui::SameLine();
    wrapped(device.name);
  }
  const FontScope font(view.theme.small);
  wrapped(fmt::format("{} · driver {}", device.platform, device.driver), colours::dim);
  wrapped(fmt::format("{}{} {} · local size {} · {} build",
                      view.draft.kernel ? one_line(view.draft.kernel->name(), 16) + " · " : "",
                      format_count(run.particles), view.status.noun,
                      local_size_name(run.local_size), name_of(run.build)));
  ImGui::PopStyleVar();
  wrapped(fmt::format("{} · {} · {} · {} per work-item{}", name_of(run.interop),
                      name_of(run.renderer), build_or_state(view.status), run.items_per_work_item,
                      view.controls.paused ? " · paused" : ""));
}

void draw_figures(const View& view) {
  const Summary& summary = view.history.summary();
  const Rates rates = rates_of(view.status, summary);
  const auto fps = [](double rate) { return fmt::format("{:.{}f}", rate, rate < 99.95 ? 1 : 0); };
  const std::array<Figure, 3> figures{{
      {fmt::format("{} kernel", view.controls.paused ? "redraw" : view.status.kernels.front().name),
       format_duration(summary[view.status.main_kernel()].median), kernel_rates(view.status, rates),
       colours::accent,
       "The main kernel's median time on the device in a frame since the last change, and what it "
       "moves in that time: state read and written, and any vertices or fragments."},
      {"frame work",
       format_duration(summary[Timing::work].median),
       {"p99 " + format_duration(summary[Timing::work].p99),
        "GL draw " + format_duration(summary[Timing::draw].median)},
       colours::text,
       "The median frame without swap and pacing, with all of its GPU work finished. GL draw is "
       "the device's own time for the particles, glow and tone mapping."},
      {"fps",
       fps(rates.fps),
       {"1% low " + fps(rates.one_percent_low_fps),
        "frame " + format_duration(summary[Timing::frame].median)},
       colours::text,
       "Frames a second over the whole frame, swap and pacing included, and its median time. The "
       "1% low is the rate of the slowest 1% of frames: 1000 over their mean time in ms."},
  }};
  const float left = ImGui::GetCursorPosX();
  const float width = ImGui::GetContentRegionAvail().x;
  constexpr std::array starts{0.0F, 0.365F, 0.72F};
  for (size_t i = 0; i < figures.size(); ++i) {
    if (i > 0) ImGui::SameLine(left + width * starts.at(i));
    draw_figure(view, figures.at(i), summary[Timing::frame].count > 0);
  }
}

void draw_graphs(const View& view, float height_each, bool steady) {
  constexpr std::array host{info_of(Timing::acquire), info_of(Timing::wait),
                            info_of(Timing::release), info_of(Timing::gl),
                            info_of(Timing::ui),      info_of(Timing::other),
                            info_of(Timing::swap),    info_of(Timing::pacing)};
  std::vector<TimingInfo> kernels = view.status.device_timings();
  kernels.pop_back();  // the drawing
  draw_graph(view, {"Frame time, on the host", Timing::frame, host, &Medians::work_ms, false,
                    height_each});
  draw_graph(view, {"Kernel time, on the device", Timing::kernels, kernels, &Medians::kernel_ms,
                    true, height_each});
  if (steady && kernels.size() <= legend_columns) {
    const FontScope font(view.theme.small);
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + ImGui::GetTextLineHeight());
  }
}

void draw_change(const View& view, const Mark& mark) {
  const FontScope font(view.theme.small);
  std::string heading = mark.label();
  ImU32 colour = colours::text;
  if (!mark.incidental() && mark.before.kernel_ms > 0 && mark.after.kernel_ms > 0) {
    const double ratio = mark.after.kernel_ms / mark.before.kernel_ms;
    heading += ": the kernel is " + format_change(ratio);
    if (ratio > 1.1) colour = colours::error;
    if (ratio < 1 / 1.1) colour = colours::good;
  }
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  wrapped(heading, colour);
  ImGui::PopStyleVar();
  wrapped(before_and_after("kernel", mark.before.kernel_ms, mark.after.kernel_ms) + " · " +
              before_and_after("work", mark.before.work_ms, mark.after.work_ms),
          colours::dim);
}

void draw_verdict(const View& view) {
  const Verdict& verdict = view.findings.verdict;
  const FontScope font(view.theme.small);
  wrapped(verdict.frame_text + " " + verdict.kernel_text);
  if (!verdict.advice_text.empty()) wrapped(verdict.advice_text, colours::accent);
}

void draw_activity(const View& view) {
  if (view.controls.activity.empty()) return;
  const FontScope font(view.theme.small);
  wrapped(fmt::format("{}… {:.0f}%", view.controls.activity, 100 * view.controls.activity_share),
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

void draw_readings(const View& view) {
  const FontScope font(view.theme.small);
  for (const Reading& reading : view.status.readings) {
    if (!reading.text.empty()) wrapped(reading.text);
  }
}

void draw_warnings(const View& view) {
  const FontScope font(view.theme.small);
  for (const Warning& warning : view.status.warnings) wrapped(warning.text, colours::warning);
}

}  // namespace embers
