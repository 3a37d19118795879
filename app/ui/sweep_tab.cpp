#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/numbers.hpp"
#include "ui/log_plot.hpp"
#include "ui/setting_rows.hpp"
#include "ui/tabs.hpp"

namespace embers {
namespace {

// The driver's choice has no size, so it stands apart on the left.
double place_of(const KernelSweep& sweep, const Candidate& candidate) {
  const auto smallest = static_cast<double>(
      sweep.candidates.at(std::min<size_t>(1, sweep.candidates.size() - 1)).size.x);
  return candidate.size.by_driver() ? smallest / 3.2 : static_cast<double>(candidate.size.x);
}

size_t size_in_use(const View& view, const KernelSweep& sweep) {
  for (const KernelWork& work : view.status.kernels) {
    if (work.name == sweep.kernel) return work.local_size;
  }
  return driver_local_size;
}

// Far slower sizes are cut off at the top, or they would flatten the part that matters.
LogPlot::Axis time_axis(const KernelSweep& sweep) {
  double low = HUGE_VAL;
  double high = 0;
  for (const Candidate& candidate : sweep.candidates) {
    if (!candidate.result.timed() || candidate.result.ms.median <= 0) continue;
    low = std::min(low, candidate.result.ms.median);
    high = std::max(high, candidate.result.ms.p75);
  }
  if (high == 0) return {1, 2};
  return {low / 1.3, std::clamp(high, 1.6 * low, 12 * low) * 1.15};
}

void draw_axes(const View& view, const LogPlot& plot, const KernelSweep& sweep,
               LogPlot::Axis times) {
  if (const Candidate* best = sweep.best()) {
    const double factor = times.high / times.low > 3 ? 2 : 1.4;
    for (double ms = best->result.ms.median; ms < times.high; ms *= factor)
      plot.label_up(ms, format_duration(ms));
  }
  const bool crowded = sweep.candidates.size() > 14;
  for (const Candidate& candidate : sweep.candidates) {
    const size_t size = candidate.size.x;
    if (size != driver_local_size &&
        (!std::has_single_bit(size) || (crowded && std::countr_zero(size) % 2 == 1)))
      continue;
    plot.label_across(place_of(sweep, candidate),
                      size < 1024 ? local_size_name(size) : fmt::format("{}k", size / 1024));
  }
  const float x = std::round(plot.at(static_cast<double>(sweep.preferred_multiple), times.low).x);
  ImGui::GetWindowDrawList()->AddRectFilled({x, plot.top_left().y}, {x + 1, plot.bottom_right().y},
                                            colours::hovered);
  const std::string label = fmt::format("preferred multiple {}", sweep.preferred_multiple);
  if (&sweep == view.findings.sweeps.data())
    draw_text({std::min(x + 4 * view.theme.scale, plot.bottom_right().x - text_size(label).x),
               plot.top_left().y},
              colours::dim, label);
}

std::string candidate_text(const KernelSweep& sweep, const Candidate& candidate) {
  const Result& result = candidate.result;
  const std::string size = "Local size " + candidate.size.name();
  if (!result.timed())
    return fmt::format("{}: {}", size, result.reason.empty() ? "not timed yet." : result.reason);
  return fmt::format(
      "{}: {}, {:.2f}× the best. The middle half of {} samples is {} to {}. Click to use it.", size,
      format_duration(result.ms.median),
      sweep.winner ? result.ms.median / sweep.best()->result.ms.median : 1.0, result.ms.count,
      format_duration(result.ms.p25), format_duration(result.ms.p75));
}

void apply(View& view, const KernelSweep& sweep, const Candidate& candidate) {
  set_from_text(view, "local_size", fmt::format("{}={}", sweep.kernel, candidate.size.name()));
}

void draw_curve(View& view, const KernelSweep& sweep, float height) {
  const float unit = view.theme.scale;
  const LogPlot::Axis times = time_axis(sweep);
  const LogPlot plot(view, height,
                     {place_of(sweep, sweep.candidates.front()) / 1.7,
                      place_of(sweep, sweep.candidates.back()) * 1.4},
                     times);
  draw_axes(view, plot, sweep, times);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const auto point = [&](const Candidate& candidate, double Stats::*figure) {
    return plot.at(place_of(sweep, candidate), candidate.result.ms.*figure);
  };
  const Candidate* previous = nullptr;
  for (const Candidate& candidate : sweep.candidates) {
    if (!candidate.result.timed() || candidate.size.by_driver()) continue;
    if (previous != nullptr)
      canvas.AddLine(point(*previous, &Stats::median), point(candidate, &Stats::median),
                     colours::selected, 2 * unit);
    previous = &candidate;
  }
  for (const Candidate& candidate : sweep.candidates) {
    const ImVec2 at = point(candidate, &Stats::median);
    if (!candidate.result.timed()) {
      const ImU32 colour =
          candidate.result.status == CaseStatus::failed ? colours::error : colours::hovered;
      canvas.AddCircleFilled({at.x, at.y - 4 * unit}, 2 * unit, colour, 8);
      continue;
    }
    const bool best = &candidate == sweep.best();
    canvas.AddLine(point(candidate, &Stats::p25), point(candidate, &Stats::p75), colours::text,
                   unit);
    canvas.AddCircleFilled(at, (best ? 5.0F : 3.0F) * unit,
                           best || candidate.ties ? colours::good : colours::accent, 12);
    if (candidate.size.x == size_in_use(view, sweep))
      canvas.AddCircle(at, 7.5F * unit, colours::text, 16, unit);
  }
  if (!plot.hovered()) return;
  const Candidate& nearest =
      *std::ranges::min_element(sweep.candidates, {}, [&](const Candidate& candidate) {
        return std::abs(point(candidate, &Stats::median).x - ImGui::GetIO().MousePos.x);
      });
  tooltip(candidate_text(sweep, nearest));
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && nearest.result.timed())
    apply(view, sweep, nearest);
}

void draw_result(View& view, const KernelSweep& sweep, float height) {
  const Candidate* best = sweep.best();
  const auto ties = std::ranges::count(sweep.candidates, true, &Candidate::ties);
  const FontScope font(view.theme.small);
  text(sweep.kernel);
  if (best != nullptr) {
    ImGui::SameLine();
    text(fmt::format("best at {}, {}{}", best->size.name(), format_duration(best->result.ms.median),
                     ties == 0 ? "" : fmt::format(", with {} tie{}", ties, ties == 1 ? "" : "s")),
         colours::good);
    tooltip("Green sizes cannot be told from the best. The ring marks the size in use.");
    if (ImGui::IsItemClicked()) apply(view, sweep, *best);
  }
  draw_curve(
      view, sweep,
      std::floor(height - ImGui::GetTextLineHeightWithSpacing() - ImGui::GetStyle().ItemSpacing.y));
}

}  // namespace

void sweep_tab(View& view) {
  if (toggle_button(
          view.controls.sweeping ? "Stop the sweep###sweep" : "Sweep the local sizes (S)###sweep",
          view.controls.sweeping, -FLT_MIN)) {
    view.commands.push_back(Command::sweep);
  }
  // The main kernel's curve is the tallest, and all of them fit.
  const std::vector<KernelSweep>& sweeps = view.findings.sweeps;
  const auto tunable =
      static_cast<size_t>(std::ranges::count(view.status.kernels, true, &KernelWork::tunable));
  const float share = std::min(ImGui::GetContentRegionAvail().y /
                                   (static_cast<float>(std::max(tunable, sweeps.size())) + 0.6F),
                               200 * view.theme.scale);
  for (const KernelSweep& sweep : sweeps)
    draw_result(view, sweep, &sweep == sweeps.data() ? 1.6F * share : share);
  if (!view.findings.sweeps.empty()) return;
  const FontScope font(view.theme.small);
  wrapped(
      "Times each kernel at every sensible local size, on a copy of the particles. Click a point "
      "of its curve to use that size; 'auto' takes the winner, now and in later runs.",
      colours::dim);
}

}  // namespace embers
