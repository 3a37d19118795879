
#include <fmt/format.h>

#include "base/text.hpp"
#include "demo/status/frame_verdict.hpp"
#include "demo/status/rates.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

struct Figure {
  std::string label;
  std::string value;
  ImU32 colour;
  std::string help;
  float width;  // beside the others'
};

void draw_figure(const View& view, const Figure& figure, float width) {
  const FontScope font(view.theme.small);
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  one_row(figure.label, colours::dim, width);
  {
    const FontScope large(view.theme.large);
    text(figure.value, figure.colour);
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  tooltip(figure.help);
}

std::string before_and_after(std::string_view what, double before_ms, double after_ms) {
  const auto side = [](double ms) { return ms > 0 ? format_duration(ms) : "…"; };
  if (before_ms <= 0) return fmt::format("{} {}", what, side(after_ms));
  return fmt::format("{} {} to {}", what, side(before_ms), side(after_ms));
}

std::string kernel_rate(const Status& status, const Rates& rates) {
  if (rates.interactions_per_s > 0)
    return format_rate(rates.interactions_per_s) + " interactions/s";
  if (status.kernels.front().bytes) return format_rate(rates.kernel_gb_s * 1e9) + "B/s";
  return fmt::format("{} {}/s", format_rate(rates.particles_per_s), rates.noun);
}

}  // namespace

void draw_title(const View& view) {
  const FontScope font(view.theme.strong);
  text("Embers", colours::accent);
  ImGui::SameLine();
  one_row(view.status.device().name);
}

std::string count_text(const Status& status) {
  return fmt::format("{} {}", format_roughly(status.resolved.particles), status.noun);
}

void draw_figures(const View& view, bool with_local_size) {
  const Status& status = view.graphed;
  const Summary& summary = view.history.latest();
  const Rates rates = rates_of(status, summary);
  const bool is_timed = summary[Timing::work].count > 0;
  const bool is_counted =
      view.history.summary()[Timing::work].count > 0 &&
      (view.history.frames().empty() || !view.history.frames().back().sample.disturbed);
  const auto time = [&](Timing timing) {
    return is_timed ? format_duration(summary[timing].median) : "–";
  };
  const ImU32 plain = is_counted ? colours::text : colours::dim;
  std::vector<Figure> figures{
      {fmt::format("{} kernel", status.kernels.front().name), time(status.main_kernel()),
       is_counted ? colours::accent : colours::dim,
       fmt::format("The main kernel's median time in a frame since the last change. That is {}.",
                   kernel_rate(status, rates)),
       1.1F},
      {"frame's work", time(Timing::work), plain,
       "The median time to make a whole frame, without the wait for the display.", 1.1F},
      {with_local_size ? "frames/s" : "frames a second",
       is_timed ? fmt::format("{:.{}f}", rates.fps, rates.fps < 9.95 ? 1 : 0) : "–", plain,
       fmt::format("Frames a second. The slowest hundredth of the frames come at {:.1f} a second.",
                   rates.one_percent_low_fps),
       with_local_size ? 0.78F : 1}};
  // A recording sets the pace itself.
  if (view.controls.recording && view.controls.live) figures.pop_back();
  if (with_local_size)
    figures.insert(figures.begin(), {"local size", status.kernels.front().size_name(),
                                     colours::text, "The work-items in each work-group.", 0.82F});

  float total = 0;
  for (const Figure& figure : figures) total += figure.width;
  const float each = ImGui::GetContentRegionAvail().x / total;
  float left = ImGui::GetCursorPosX();
  for (const Figure& figure : figures) {
    if (&figure != figures.data()) ImGui::SameLine(left);
    draw_figure(view, figure, each * figure.width);
    left += each * figure.width;
  }
}

void draw_frames(const View& view, float height) {
  const FontScope font(view.theme.small);
  const float around =
      legend_height(view) + ImGui::GetTextLineHeight() + 3 * ImGui::GetStyle().ItemSpacing.y;
  draw_graph(view, std::max(std::floor(height - around), 40 * view.theme.scale));
  draw_legend(view);
  one_row(frame_gist(view.graphed.kernels, view.history.latest()));
}

ImU32 colour_of(const Effect& effect) {
  if (effect.kind == Effect::Kind::none) return colours::text;
  return effect.kind == Effect::Kind::slower ? colours::error : colours::good;
}

void draw_change(const View& view, const Mark& mark, bool is_listed_elsewhere) {
  const FontScope font(view.theme.small);
  const auto row = [&](std::string_view what, Timing timing) {
    const Effect effect = mark.effect_on(timing);
    one_row(before_and_after(what, mark.before[timing].median, mark.after[timing].median) +
                (effect.words.empty() ? "" : ": " + effect.words),
            colour_of(effect));
  };
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  wrapped(is_listed_elsewhere ? "Change: as listed over the scene" : "Change: " + mark.label());
  row(fmt::format("{} kernel", mark.kernel_name), mark.kernel);
  if (!mark.flaw_after.empty()) {
    one_row("After it, " + mark.flaw_after, colours::warning);
  } else if (!mark.flaw_before.empty()) {
    one_row("Before it, " + mark.flaw_before, colours::warning);
  } else {
    row("frame's work", Timing::work);
  }
  ImGui::PopStyleVar();
}

void draw_state(const View& view) {
  const Controls& controls = view.controls;
  const FontScope font(view.theme.small);
  if (!controls.busy.empty()) return one_row(controls.busy, colours::warning);
  if (!controls.in_dry_run.empty())
    return one_row(fmt::format("Compiling and trying {}…", controls.in_dry_run), colours::warning);
  const auto first = std::ranges::find_if(
      view.status.readings, [](const Reading& reading) { return !reading.text.empty(); });
  const std::string reading = first == view.status.readings.end() ? "" : first->text;
  if (controls.paused) {
    return one_row(reading.empty() ? "Paused" : "Paused · " + reading, colours::warning);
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
  one_row(view.draft.speed == 1 || !controls.live
              ? ""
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
  const auto& [label, work, kernel_ms] = *view.controls.baseline;
  const Summary& now = view.history.summary();
  const FontScope font(view.theme.small);
  wrapped(fmt::format("From the baseline ({}): {} · {}", label,
                      before_and_after("kernel", kernel_ms, now[view.graphed.main_kernel()].median),
                      before_and_after("work", work.median, now[Timing::work].median)),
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
