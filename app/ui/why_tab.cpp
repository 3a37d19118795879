#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/numbers.hpp"
#include "ui/bars.hpp"
#include "ui/log_plot.hpp"
#include "ui/tabs.hpp"
#include "ui/widgets.hpp"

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
  text(fmt::format("The {} kernel with one thing changed{}", evidence.kernel,
                   evidence.model_particles == 0
                       ? ""
                       : ", on a model of " + format_count(evidence.model_particles)));
  tooltip(
      "All are timed in turn on a copy of the particles. If the kernel is much faster without "
      "something, that is what bounds it.");
  draw_bars(view, bars);
}

void remedy_bars(const View& view, const RemedyRace& race) {
  std::vector<Bar> bars{{"as it is", race.as_it_is.ms}};
  for (const auto& [remedy, result] : race.tried)
    bars.push_back({remedy.what, result.ms, result.timed() ? "" : "not timed", colours::selected,
                    result.reason});
  text("A whole frame with one setting changed");
  tooltip(
      "These frames run on a copy of the particles. They are drawn without the UI, and never "
      "shown.");
  draw_bars(view, bars);
}

void roofline(const View& view, const Ceilings& ceilings) {
  const float unit = view.theme.scale;
  const double ridge = ceilings.gflops / ceilings.bandwidth_gb_s();
  const LogPlot::Axis intensity{0.1, std::max(10 * ridge, 10.0)};
  const double floor = intensity.low * ceilings.bandwidth_gb_s() / 4;
  text("Roofline: FLOP/s against FLOP per byte");
  tooltip(
      "The slope is the measured memory ceiling and the flat part the arithmetic ceiling. A kernel "
      "with no arithmetic counted stands at the left edge, by its share of the memory ceiling.");
  const LogPlot plot(view, std::round(112 * unit), intensity, {floor, 3 * ceilings.gflops});
  for (double gflops = ceilings.gflops; gflops > floor; gflops /= 10)
    plot.label_up(gflops, format_rate(gflops * 1e9));
  for (int value = 1; value < intensity.high; value *= 10)
    plot.label_across(value, std::to_string(value));
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const std::array roof{plot.at(intensity.low, intensity.low * ceilings.bandwidth_gb_s()),
                        plot.at(ridge, ceilings.gflops), plot.at(intensity.high, ceilings.gflops)};
  canvas.AddPolyline(roof.data(), roof.size(), colours::dim, 0, 2 * unit);

  for (const KernelWork& work : view.status.kernels) {
    const std::string_view name = work.name;
    const auto point = roofline_point(work, view.history.summary(), view.findings);
    if (!point) {
      text(fmt::format("{}: no byte count to place it by", name), colours::dim);
      continue;
    }
    const double across = std::max(point->flops_per_byte, intensity.low * 1.12);
    const ImVec2 at = plot.at(across, across * point->gb_s);
    canvas.AddCircleFilled(at, 4 * unit, colour_of(work.timing), 12);
    if (point->gflops > 0)
      draw_text({at.x + 7 * unit, at.y - 3 * unit}, colour_of(work.timing), name);
    wrapped(fmt::format("{}: {}B/s, {:.0f}% of the ceiling{}", name, format_rate(point->gb_s * 1e9),
                        100 * point->share_of_bandwidth,
                        point->fits_cache ? "; its data fits in cache" : ""),
            colour_of(work.timing));
  }
  wrapped(
      fmt::format("Measured: {}B/s, {}FLOP/s, {:.1f} µs to launch, {} of cache.",
                  format_rate(ceilings.bandwidth_gb_s() * 1e9), format_rate(ceilings.gflops * 1e9),
                  ceilings.launch_us, format_bytes(ceilings.cache_bytes)),
      colours::dim);
}

}  // namespace

void why_tab(View& view) {
  const Findings& findings = view.findings;
  if (toggle_button("Find the slow lines (E)", view.controls.source.open, -FLT_MIN))
    view.commands.push_back(Command::explain);
  {
    const FontScope font(view.theme.small);
    for (const Evidence& evidence : findings.evidence) removal_bars(view, evidence);
    if (findings.remedies && findings.remedies->as_it_is.timed())
      remedy_bars(view, *findings.remedies);
    if (findings.ceilings) roofline(view, *findings.ceilings);
    if (findings.evidence.empty())
      wrapped(
          "Once the settings have been left alone for a moment, the slowest kernels are timed "
          "without their arithmetic, without their memory traffic, and empty.",
          colours::dim);
  }
  if (ImGui::Button(
          findings.evidence.empty() ? "Measure now###diagnose" : "Measure again###diagnose",
          {-FLT_MIN, 0}))
    view.commands.push_back(Command::diagnose);
}

}  // namespace embers
