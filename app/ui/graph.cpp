#include "ui/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ui/widgets.hpp"

namespace embers {
namespace {

constexpr size_t legend_columns = 3;
constexpr size_t column_count = 120;
constexpr size_t max_frames_per_column = 5;

struct Plot {
  ImVec2 min, max;
  uint64_t end_frame = 0;  // one past the right edge
  size_t frames_per_column = 1;
  double top_ms = 1;

  size_t frames() const { return column_count * frames_per_column; }
  bool shows(uint64_t frame) const { return frame + frames() >= end_frame; }
  float x(uint64_t frame) const {
    const double ago = static_cast<double>(end_frame) - static_cast<double>(frame);
    return std::round(
        max.x - (max.x - min.x) *
                    static_cast<float>(std::clamp(ago / static_cast<double>(frames()), 0.0, 1.0)));
  }
  float y(double ms) const {
    return std::round(max.y - (max.y - min.y) * static_cast<float>(std::min(ms / top_ms, 1.0)));
  }
};

// The slowest frame of each column, so that no spike is averaged away. Newest first.
std::vector<const FrameSample*> pick_columns(const History& history, const Plot& plot,
                                             Timing total) {
  std::vector<const FrameSample*> columns;
  for (auto frame = history.frames().rbegin();
       frame != history.frames().rend() && plot.shows(frame->number); ++frame) {
    if (columns.empty() ||
        columns.back()->number / plot.frames_per_column != frame->number / plot.frames_per_column) {
      columns.push_back(&*frame);
    } else if (frame->ms[total] > columns.back()->ms[total]) {
      columns.back() = &*frame;
    }
  }
  return columns;
}

// The pinned frames in the same columns, repeated if they are too few to fill them.
std::vector<double> baseline_columns(const Baseline& baseline, const Plot& plot, Timing total) {
  std::vector<double> heights(column_count);
  for (size_t ago = 0; ago < plot.frames(); ++ago) {
    double& height = heights[ago / plot.frames_per_column];
    height = std::max(
        height,
        baseline.frames[baseline.frames.size() - 1 - ago % baseline.frames.size()].ms[total]);
  }
  return heights;
}

// Its body goes behind the live columns, and its top edge over them.
void draw_baseline(const Plot& plot, const std::vector<double>& heights, bool body) {
  const float width = (plot.max.x - plot.min.x) / column_count;
  for (size_t i = 0; i < heights.size(); ++i) {
    const float right = plot.max.x - width * static_cast<float>(i);
    const float top = plot.y(heights[i]);
    ImGui::GetWindowDrawList()->AddRectFilled({std::round(right - width), top},
                                              {std::round(right), body ? plot.max.y : top + 1},
                                              body ? IM_COL32(38, 62, 84, 255) : colours::baseline);
  }
}

// A round figure with a round half. The tallest few columns are cut off rather than flatten the
// rest.
double axis_top(const std::vector<const FrameSample*>& columns, Timing total,
                const std::vector<double>& pinned, double headroom) {
  std::vector<double> heights;
  for (const FrameSample* frame : columns) {
    const bool compiling = frame->number < 2;
    if (!frame->disturbed && !compiling) heights.push_back(frame->ms[total]);
  }
  if (heights.empty() && !columns.empty()) heights.push_back(columns.front()->ms[total]);
  const double needed = std::max(
      std::max(summarise(std::move(heights)).p95, summarise(pinned).p95) * headroom, 0.001);
  const double decade = std::pow(10, std::floor(std::log10(needed)));
  for (const double step : {1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
    if (needed <= step * decade) return step * decade;
  }
  return 10 * decade;
}

void draw_columns(const Plot& plot, const std::vector<const FrameSample*>& columns,
                  std::span<const TimingInfo> layers) {
  for (const FrameSample* frame : columns) {
    const uint64_t first = frame->number / plot.frames_per_column * plot.frames_per_column;
    double ms = 0;
    for (const TimingInfo& layer : layers) {
      const float bottom = plot.y(ms);
      ms += frame->ms[layer.id];
      if (plot.y(ms) < bottom) {
        ImGui::GetWindowDrawList()->AddRectFilled(
            {plot.x(first), plot.y(ms)}, {plot.x(first + plot.frames_per_column), bottom},
            frame->disturbed ? (colour_of(layer.id) & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 165)
                             : colour_of(layer.id));
      }
    }
  }
}

void draw_axes(const Plot& plot, float gap) {
  const auto [unit, per_ms] = plot.top_ms < 1      ? std::pair{"µs", 1e3}
                              : plot.top_ms < 1000 ? std::pair{"ms", 1.0}
                                                   : std::pair{"s", 1e-3};
  for (const double share : {0.0, 0.5, 1.0}) {
    const float y = plot.y(plot.top_ms * share);
    ImGui::GetWindowDrawList()->AddRectFilled({plot.min.x, y}, {plot.max.x, y + 1}, colours::grid);
    if (share == 0.5 && plot.max.y - plot.min.y < 3.5F * ImGui::GetTextLineHeight()) continue;
    if (share == 0) continue;
    const std::string label = fmt::format("{:.5g} {}", plot.top_ms * share * per_ms, unit);
    const ImVec2 size = text_size(label);
    draw_text({plot.min.x - gap - size.x, y - size.y * static_cast<float>(0.9 - 0.8 * share)},
              colours::dim, label);
  }
}

void draw_marks(const View& view, const Graph& graph, const Plot& plot) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const float line = std::max(std::round(view.theme.scale), 1.0F);
  const auto level = [&](float from, float to, double ms) {
    if (ms > 0 && ms < plot.top_ms)
      canvas.AddRectFilled({from, plot.y(ms) - line}, {to, plot.y(ms)}, colours::text);
  };
  const auto& marks = view.history.marks();
  float stretch_end = plot.max.x;

  for (size_t i = marks.size(); i-- > 0 && plot.shows(marks[i].first_frame);) {
    const Mark& mark = marks[i];
    const float x = plot.x(mark.first_frame);
    canvas.AddRectFilled({x - line, plot.min.y}, {x, plot.max.y}, colours::text);
    level(x, stretch_end, mark.after.*graph.median);
    if (i == 0 || !plot.shows(marks[i - 1].first_frame)) {
      level(plot.x(view.history.frames().empty() ? 0 : view.history.frames().front().number), x,
            mark.before.*graph.median);
    }
    stretch_end = x;
  }
}

// The last experiment's label always shows; the others shorten, then give way.
void label_marks(const View& view, const Plot& plot) {
  const float pad = 3 * view.theme.scale;
  std::vector<std::pair<float, float>> taken;
  const auto place = [&](const std::string& label, float left) {
    const float right = left + text_size(label).x + 2 * pad;
    const auto overlaps = [&](const auto& span) {
      return left < span.second && right > span.first;
    };
    if (right > plot.max.x + 1 || std::ranges::any_of(taken, overlaps)) return false;
    taken.emplace_back(left, right);
    ImGui::GetWindowDrawList()->AddRectFilled(
        {left, plot.min.y}, {right, plot.min.y + ImGui::GetTextLineHeight()}, colours::control);
    draw_text({left + pad, plot.min.y}, colours::text, label);
    return true;
  };
  const auto label = [&](const Mark& mark, bool always) {
    if (!plot.shows(mark.first_frame)) return;
    const float x = plot.x(mark.first_frame);
    const std::string& value = mark.change.to;
    const std::string full = value.empty() ? mark.change.what : mark.change.what + " " + value;
    if (place(full, x)) return;
    if (always) place(full, std::max(x - text_size(full).x - 2.5F * pad, plot.min.x));
    if (!always && !value.empty()) place(value, x);
  };
  const Mark* experiment = view.history.last_experiment();
  if (experiment != nullptr) label(*experiment, true);
  std::for_each(view.history.marks().rbegin(), view.history.marks().rend(), [&](const Mark& mark) {
    if (&mark != experiment) label(mark, false);
  });
}

// In fixed columns, so that entries stay put while their figures change.
void draw_legend(const View& view, std::span<const TimingInfo> layers) {
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x / legend_columns;
  const float height = ImGui::GetTextLineHeight();
  const float bottom =
      origin.y + height * static_cast<float>(divide_up(layers.size(), legend_columns));
  for (size_t i = 0; i < layers.size(); ++i) {
    const size_t row = i / legend_columns;
    const ImVec2 at(origin.x + width * static_cast<float>(i % legend_columns),
                    origin.y + height * static_cast<float>(row));
    const TimingInfo& info = layers[i];
    ImGui::GetWindowDrawList()->AddRectFilled({at.x, at.y + height * 0.22F},
                                              {at.x + height * 0.56F, at.y + height * 0.78F},
                                              colour_of(info.id));
    draw_text({at.x + height * 0.72F, at.y}, colours::dim, info.label);
    if (const Stats& stats = view.history.latest()[info.id]; stats.count > 0) {
      const std::string figure = stats.median < 0.001 ? "0" : format_duration(stats.median);
      draw_text({at.x + height * 0.95F + text_size(info.label).x, at.y}, colours::text, figure);
    }
    ImGui::SetCursorScreenPos(at);
    ImGui::Dummy({width, height});
    tooltip(info.help);
  }
  ImGui::SetCursorScreenPos({origin.x, bottom});
  ImGui::Dummy({0, 0});
}

}  // namespace

float room_around_graph(const View& view, size_t layers) {
  const FontScope font(view.theme.small);
  return ImGui::GetTextLineHeight() * static_cast<float>(1 + divide_up(layers, legend_columns)) +
         3 * ImGui::GetStyle().ItemSpacing.y;
}

void draw_graph(const View& view, const Graph& graph) {
  const FontScope font(view.theme.small);
  const float title_y = ImGui::GetCursorScreenPos().y;
  text(graph.title);
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const float gap = 5 * view.theme.scale;
  ImGui::Dummy({width, graph.height});
  tooltip(
      "Each column is the slowest of a few frames. White lines are changes of settings, and the "
      "medians on either side. The figures below are medians since the last change. Faded frames "
      "shared the device with an experiment, and are not counted.");

  const auto& frames = view.history.frames();
  Plot plot{{std::round(origin.x + text_size("800 ms").x + gap), origin.y},
            {origin.x + width, std::round(origin.y + graph.height)}};
  plot.frames_per_column =
      std::clamp<size_t>(divide_up(frames.size(), column_count), 1, max_frames_per_column);
  plot.end_frame = round_up(frames.empty() ? 0 : frames.back().number + 1, plot.frames_per_column);
  const auto columns = pick_columns(view.history, plot, graph.total);
  const auto pinned = view.controls.baseline
                          ? baseline_columns(*view.controls.baseline, plot, graph.total)
                          : std::vector<double>();
  plot.top_ms = axis_top(columns, graph.total, pinned, graph.labels_marks ? 1.3 : 1.05);

  ImGui::GetWindowDrawList()->AddRectFilled(plot.min, plot.max, colours::well);
  draw_baseline(plot, pinned, true);
  draw_columns(plot, columns, graph.layers);
  draw_baseline(plot, pinned, false);
  draw_axes(plot, gap);
  const std::string span = fmt::format("last {} frames", plot.frames());
  draw_text({plot.max.x - text_size(span).x, title_y}, colours::dim, span);
  draw_marks(view, graph, plot);
  if (graph.labels_marks) label_marks(view, plot);
  draw_legend(view, graph.layers);
}

}  // namespace embers
