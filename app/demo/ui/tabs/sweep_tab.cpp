#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/numbers.hpp"
#include "demo/ui/setting_rows.hpp"
#include "demo/ui/tabs/log_plot.hpp"
#include "demo/ui/tabs/tabs.hpp"

namespace embers {
namespace {

// Hopeless sizes are left off the plot.
size_t smallest_size(const KernelSweep& sweep) {
  const auto first = std::ranges::find_if(sweep.candidates, [](const Candidate& candidate) {
    return !candidate.size.by_driver() && candidate.result.status != CaseStatus::skipped;
  });
  return first == sweep.candidates.end() ? 1 : first->size.x;
}

bool is_plotted(const KernelSweep& sweep, const Candidate& candidate) {
  return candidate.size.by_driver() || candidate.size.x >= smallest_size(sweep);
}

// The driver's choice has no size, so it stands apart on the left.
double place_of(const KernelSweep& sweep, const Candidate& candidate) {
  const auto smallest = static_cast<double>(smallest_size(sweep));
  return candidate.size.by_driver() ? smallest / 3.2
                                    : std::max(static_cast<double>(candidate.size.x), smallest);
}

size_t size_in_use(const View& view, const KernelSweep& sweep) {
  for (const KernelWork& work : view.status.kernels) {
    if (work.name == sweep.kernel) return work.local_size;
  }
  return driver_local_size;
}

ImU32 colour_of(std::optional<Handicap> handicap) {
  constexpr std::array by_handicap{colours::error, colours::baseline, colours::warning,
                                   IM_COL32(206, 160, 255, 255)};
  return handicap ? by_handicap.at(static_cast<size_t>(*handicap)) : colours::accent;
}

// Far slower sizes and far quicker empty kernels are cut off, or they would flatten the part that
// matters.
LogPlot::Axis time_axis(const KernelSweep& sweep) {
  double low = HUGE_VAL;
  double high = 0;
  double lowest_empty = HUGE_VAL;
  for (const Candidate& candidate : sweep.candidates) {
    if (!candidate.result.timed() || candidate.result.ms.median <= 0) continue;
    low = std::min(low, candidate.result.ms.median);
    high = std::max(high, candidate.result.ms.p75);
    if (candidate.empty.median > 0) lowest_empty = std::min(lowest_empty, candidate.empty.median);
  }
  if (high == 0) return {1, 2};
  return {std::min(low / 1.3, std::max(lowest_empty / 1.2, low / 12)),
          std::clamp(high, 1.6 * low, 24 * low) * 1.15};
}

void draw_axes(const LogPlot& plot, const KernelSweep& sweep, LogPlot::Axis times) {
  if (const Candidate* best = sweep.best()) {
    const double factor = times.high / times.low > 40 ? 4 : (times.high / times.low > 3 ? 2 : 1.4);
    double ms = best->result.ms.median;
    while (ms / factor > times.low) ms /= factor;
    for (; ms < times.high; ms *= factor) plot.label_up(ms, format_duration(ms));
  }
  const bool crowded = sweep.candidates.back().size.x > 256 * smallest_size(sweep);
  for (const Candidate& candidate : sweep.candidates) {
    const size_t size = candidate.size.x;
    if (!is_plotted(sweep, candidate)) continue;
    if (size != driver_local_size &&
        (!std::has_single_bit(size) || (crowded && std::countr_zero(size) % 2 == 1)))
      continue;
    plot.label_across(place_of(sweep, candidate),
                      size < 1024 ? local_size_name(size) : fmt::format("{}k", size / 1024));
  }
}

// Only between points that are on the plot.
void draw_line(const View& view, const LogPlot& plot, const KernelSweep& sweep, LogPlot::Axis times,
               bool of_empty) {
  std::optional<ImVec2> previous;
  for (const Candidate& candidate : sweep.candidates) {
    const double ms = (of_empty ? candidate.empty : candidate.result.ms).median;
    if (candidate.size.by_driver() || ms < times.low || ms > times.high) continue;
    const ImVec2 at = plot.at(place_of(sweep, candidate), ms);
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    if (previous)
      canvas.AddLine(*previous, at, of_empty ? colours::rest : colours::selected,
                     2 * view.theme.scale);
    if (of_empty) canvas.AddCircleFilled(at, 2 * view.theme.scale, colours::dim, 8);
    previous = at;
  }
}

std::string candidate_text(const KernelSweep& sweep, const Candidate& candidate) {
  const Result& result = candidate.result;
  const std::string size = "Local size " + candidate.size.name();
  if (!result.timed())
    return fmt::format("{}: {}", size, result.reason.empty() ? "not timed yet." : result.reason);
  return fmt::format(
      "{}: {}, {:.2f}× the best. The middle half of {} samples is {} to {}.{}{} Click to use it.",
      size, format_duration(result.ms.median),
      sweep.winner ? result.ms.median / sweep.best()->result.ms.median : 1.0, result.ms.count,
      format_duration(result.ms.p25), format_duration(result.ms.p75),
      candidate.empty.count > 0
          ? fmt::format(" An empty kernel takes {}.", format_duration(candidate.empty.median))
          : "",
      candidate.slowed_by ? " " + candidate.slowed_by->text : "");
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
  draw_axes(plot, sweep, times);
  draw_line(view, plot, sweep, times, true);
  draw_line(view, plot, sweep, times, false);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const auto point = [&](const Candidate& candidate, double Stats::*figure) {
    return plot.at(place_of(sweep, candidate), candidate.result.ms.*figure);
  };
  for (const Candidate& candidate : sweep.candidates) {
    if (!is_plotted(sweep, candidate)) continue;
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
    const std::optional<Slowdown>& reason = candidate.slowed_by;
    const ImU32 colour = best || candidate.ties
                             ? colours::good
                             : colour_of(reason ? std::optional(reason->handicap) : std::nullopt);
    if (candidate.result.ms.median > times.high) {
      canvas.AddTriangleFilled({at.x, at.y}, {at.x + 4 * unit, at.y + 7 * unit},
                               {at.x - 4 * unit, at.y + 7 * unit}, colour);
    } else {
      canvas.AddCircleFilled(at, (best ? 5.0F : 3.5F) * unit, colour, 12);
    }
    if (candidate.size.x == size_in_use(view, sweep))
      canvas.AddCircle(at, 7.5F * unit, colours::text, 16, unit);
  }
  if (!plot.hovered()) return;
  const Candidate& nearest =
      *std::ranges::min_element(sweep.candidates, {}, [&](const Candidate& candidate) {
        return is_plotted(sweep, candidate)
                   ? std::abs(point(candidate, &Stats::median).x - ImGui::GetIO().MousePos.x)
                   : FLT_MAX;
      });
  tooltip(candidate_text(sweep, nearest));
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && nearest.result.timed())
    apply(view, sweep, nearest);
}

std::string winner_text(const KernelSweep& sweep) {
  const Candidate* best = sweep.best();
  if (best == nullptr) return "";
  const auto ties = std::ranges::count(sweep.candidates, true, &Candidate::ties);
  return fmt::format("best at {}, {}{}", best->size.name(), format_duration(best->result.ms.median),
                     ties == 0 ? "" : ", with " + counted(ties, "tie"));
}

void draw_result(View& view, const KernelSweep& sweep) {
  text(sweep.kernel);
  ImGui::SameLine();
  one_row(winner_text(sweep) +
              (sweep.model_particles > 0 ? ", on " + format_roughly(sweep.model_particles) : ""),
          colours::good);
  tooltip("Green sizes cannot be told from the best. The ring marks the size in use.");
  if (ImGui::IsItemClicked() && sweep.winner) apply(view, sweep, *sweep.best());
  draw_curve(view, sweep, std::round(220 * view.theme.scale));
  wrapped("The grey curve is an empty kernel: the cost of starting the groups.", colours::dim);

  constexpr size_t most_with_words = 4;
  const std::vector<SlowSizes> reasons = slow_sizes(sweep, {size_in_use(view, sweep)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  for (const SlowSizes& reason : reasons) {
    ImGui::Dummy({0, 4 * view.theme.scale});
    one_row(reason.heading, colour_of(reason.handicap));
    if (reasons.size() > most_with_words) tooltip(reason.text);
    if (reasons.size() <= most_with_words) wrapped(reason.text);
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

void kernel_choice(View& view, const KernelSweep& plotted) {
  constexpr size_t in_a_row = 5;
  const std::vector<KernelSweep>& sweeps = view.measured.sweeps;
  for (size_t first = 0; sweeps.size() > 1 && first < sweeps.size(); first += in_a_row) {
    std::vector<std::string_view> names;
    for (size_t i = first; i < std::min(first + in_a_row, sweeps.size()); ++i)
      names.push_back(sweeps[i].kernel);
    const auto now = static_cast<size_t>(&plotted - sweeps.data());
    if (const auto clicked = choice_buttons(names, now - first, SIZE_MAX))
      view.controls.plotted_sweep = names[*clicked];
  }
}

}  // namespace

void sweep_tab(View& view) {
  if (toggle_button(
          view.controls.sweeping ? "Stop the sweep###sweep" : "Sweep the local sizes (S)###sweep",
          view.controls.sweeping, -FLT_MIN)) {
    view.commands.push_back(Command::sweep);
  }
  const FontScope font(view.theme.small);
  const std::vector<KernelSweep>& sweeps = view.measured.sweeps;
  if (sweeps.empty()) {
    return wrapped(
        "Times the kernels that move the particles at every sensible local size, on a copy of the "
        "particles, and says why "
        "the slow sizes are slow. Click a point of a curve to use that size; 'auto' takes the "
        "winner, now and in later runs.",
        colours::dim);
  }
  const auto chosen = std::ranges::find(sweeps, view.controls.plotted_sweep, &KernelSweep::kernel);
  const KernelSweep& plotted = chosen == sweeps.end() ? sweeps.front() : *chosen;
  draw_result(view, plotted);
  kernel_choice(view, plotted);
}

}  // namespace embers
