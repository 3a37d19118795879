#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numbers.hpp"
#include "demo/status/frame_verdict.hpp"
#include "demo/ui/bars.hpp"
#include "demo/ui/tabs/log_plot.hpp"
#include "demo/ui/tabs/tabs.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

void removal_bars(const View& view, const Evidence& evidence) {
  std::vector<Bar> bars;
  for (const EvidenceRow& row : evidence_rows) {
    const Stats& ms = evidence.*row.ms;
    if (ms.count > 0)
      bars.push_back(
          {label_of(row, evidence), ms, "", bars.empty() ? colours::accent : colours::selected});
  }
  ImGui::Spacing();
  one_row(fmt::format("The {} kernel with one thing changed{}", evidence.kernel,
                      evidence.model_particles == 0
                          ? ""
                          : ", on a model of " + format_count(evidence.model_particles)),
          colours::accent);
  tooltip(
      "All are timed in turn on a copy of the particles. If the kernel is much faster without "
      "something, that is what bounds it.");
  draw_bars(view, bars);
}

// By the ceiling that it comes nearest.
std::string ceiling_text(std::string_view kernel, const RooflinePoint& point) {
  const bool arithmetic = point.share_of_gflops > point.share_of_bandwidth;
  const double percent = 100 * std::max(point.share_of_gflops, point.share_of_bandwidth);
  return fmt::format("{}: {}, {}% of the {} ceiling{}", kernel,
                     arithmetic ? format_rate(point.gflops * 1e9) + "FLOP/s"
                                : format_rate(point.gb_s * 1e9) + "B/s",
                     percent < 0.5 ? "under 1" : fmt::format("{:.0f}", percent),
                     arithmetic ? "arithmetic" : "memory",
                     point.fits_cache && !arithmetic ? ", in cache" : "");
}

void roofline(const View& view, const Ceilings& ceilings, float height) {
  constexpr double no_arithmetic = 0.13;
  const float unit = view.theme.scale;
  const double ridge = ceilings.gflops / ceilings.bandwidth_gb_s();
  LogPlot::Axis intensity{0.1, std::max(10 * ridge, 10.0)};
  LogPlot::Axis rate{intensity.low * ceilings.bandwidth_gb_s() / 2, 3 * ceilings.gflops};
  std::vector<std::pair<const KernelWork*, RooflinePoint>> points;
  std::string uncounted;
  for (const KernelWork& work : view.graphed.kernels) {
    auto point = roofline_point(work, view.history.latest(), view.measured);
    if (!point) {
      uncounted += fmt::format("{}{}", uncounted.empty() ? "" : ", ", work.name);
      continue;
    }
    point->flops_per_byte = std::max(point->flops_per_byte, no_arithmetic);
    intensity.high = std::max(intensity.high, 2.5 * point->flops_per_byte);
    rate.low = std::min(rate.low, point->flops_per_byte * point->gb_s / 2.5);
    rate.high = std::max(rate.high, point->flops_per_byte * point->gb_s * 2.5);
    points.emplace_back(&work, *point);
  }

  text("Roofline: FLOP/s against FLOP per byte", colours::accent);
  tooltip(
      "The slope is the measured memory ceiling and the flat part the arithmetic ceiling. A kernel "
      "with no arithmetic counted stands at the left edge, by its share of the memory ceiling.");
  // A scene of many kernels needs the room for their rows.
  const auto extra_rows = static_cast<float>(std::max<size_t>(points.size(), 5) - 5);
  const LogPlot plot(view, height - extra_rows * (ImGui::GetFontSize() + unit), intensity, rate);
  for (double gflops = ceilings.gflops; gflops > rate.low; gflops /= 10)
    plot.label_up(gflops, format_rate(gflops * 1e9));
  for (int64_t value = 1; static_cast<double>(value) < intensity.high; value *= 10)
    plot.label_across(static_cast<double>(value), format_count(value));
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const std::array roof{plot.at(intensity.low, intensity.low * ceilings.bandwidth_gb_s()),
                        plot.at(ridge, ceilings.gflops), plot.at(intensity.high, ceilings.gflops)};
  canvas.AddPolyline(roof.data(), roof.size(), colours::dim, 0, 2 * unit);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, unit});
  for (const auto& [work, point] : points) {
    canvas.AddCircleFilled(plot.at(point.flops_per_byte, point.flops_per_byte * point.gb_s),
                           4.5F * unit, colour_of(work->timing), 16);
    one_row(ceiling_text(work->name, point), colour_of(work->timing));
  }
  if (!uncounted.empty()) one_row("No byte count for " + uncounted, colours::dim);
  ImGui::PopStyleVar();
  wrapped(
      fmt::format("Measured: {}B/s, {}FLOP/s, {:.1f} µs to launch, {} of cache.",
                  format_rate(ceilings.bandwidth_gb_s() * 1e9), format_rate(ceilings.gflops * 1e9),
                  ceilings.launch_us, format_bytes(ceilings.cache_bytes)),
      colours::dim);
}

}  // namespace

void limits_tab(View& view) {
  const Measurements& measured = view.measured;
  if (toggle_button(view.controls.diagnosing
                        ? "Stop###diagnose"
                        : (measured.remedies ? "Measure again###diagnose" : "Measure###diagnose"),
                    view.controls.diagnosing, -FLT_MIN))
    view.commands.push_back(Command::diagnose);
  const FontScope font(view.theme.small);
  if (measured.ceilings) roofline(view, *measured.ceilings, std::round(180 * view.theme.scale));
  for (const Evidence& evidence : measured.evidence) removal_bars(view, evidence);
  if (measured.evidence.empty()) {
    wrapped(
        "This measures the device's ceilings. It then times the slowest kernels "
        "without their arithmetic, without their memory traffic, and empty.",
        colours::dim);
  }
}

}  // namespace embers
