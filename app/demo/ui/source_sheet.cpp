#include "base/numbers.hpp"
#include "base/text.hpp"
#include "demo/ui/parts.hpp"
#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

constexpr ImU32 marked_line = IM_COL32(255, 158, 66, 40);

void sheet_header(View& view) {
  SourceControls& controls = view.controls.source;
  for (size_t i = 0; i < view.explanations.size(); ++i) {
    if (toggle_button(view.explanations[i].kernel.c_str(), i == controls.chosen)) {
      controls.chosen = i;
      controls.scrolled_to.reset();
    }
    ImGui::SameLine();
  }
  if (ImGui::Button(controls.running ? "Stop###explain" : "Measure again###explain"))
    view.commands.push_back(Command::explain_again);
  ImGui::SameLine();
  if (!view.explanations.empty() && ImGui::Button("Copy Markdown"))
    view.commands.push_back(Command::copy_explanation);
  ImGui::SameLine();
  if (ImGui::Button("Close")) view.commands.push_back(Command::explain);
  const bool has_been_tried = view.fix && view.fix->kernel == controls.kernel;
  if (view.draft.kernel && !view.explanations.empty() && !controls.running && !has_been_tried) {
    ImGui::SameLine();
    if (toggle_button("Find a fix", true)) view.commands.push_back(Command::find_fix);
    tooltip("Rewrites your file, races the result and checks it. Your file stays as it is.");
  }
  if (controls.running) wrapped(view.controls.activity + "...", colours::warning);
  if (!controls.running && view.explanations.empty())
    wrapped("Nothing has been measured with the present settings. Press Measure again.",
            colours::dim);
}

void sheet_findings(const View& view, const Explanation& explanation) {
  const auto heading = [&](const std::string& words, const Place& place, ImU32 colour) {
    const FontScope font(view.theme.strong);
    ImGui::Spacing();
    wrapped(place.line > 0 ? place.name() + "   " + words : words, colour);
  };
  const FontScope font(view.theme.small);
  for (const KernelError& error : explanation.errors) {
    heading("Error: " + error.id, error.place, colours::error);
    wrapped(error.text);
  }
  for (const Finding& finding : explanation.findings) {
    heading(fmt::format("{}: {}", finding.title, gain_text(finding)), finding.place,
            colours::accent);
    wrapped(finding.text);
    wrapped(trim(finding.remedy + " " + safe_remedy_text(finding)), colours::good);
    wrapped(method_text(finding), colours::dim);
  }
  if (explanation.findings.empty()) heading(health_text(explanation), {}, colours::good);
  ImGui::Spacing();
  wrapped(explanation.verdict.text());
  if (!explanation.findings.empty())
    wrapped(fmt::format("The findings were timed on one launch by itself: {}.", explanation.launch),
            colours::dim);
  for (const Warning& warning : explanation.warnings) wrapped(warning.text, colours::warning);
  if (explanation.counted != Counted::none)
    wrapped(
        "Each line's percentage is an estimate for a GPU, from what it was counted to do. Point at "
        "a "
        "shaded line to see what was counted there.",
        colours::dim);
}

void sheet_line(const Explanation& explanation, const CostedLine& line) {
  std::string notes;
  for (const Pattern& pattern : explanation.patterns)
    notes += pattern.place == line.place ? pattern.text + " " : "";
  for (const KernelError& error : explanation.errors)
    notes += error.place == line.place ? error.text + " " : "";
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float gutter = text_size("100% ").x;
  const float bottom = at.y + ImGui::GetTextLineHeight();
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  if (!notes.empty())
    canvas.AddRectFilled({at.x + gutter, at.y}, {at.x + ImGui::GetWindowWidth(), bottom},
                         marked_line);
  canvas.AddRectFilled(at, {at.x + gutter * static_cast<float>(std::sqrt(line.share)), bottom},
                       colours::selected);
  text(fmt::format("{:>4} {:>4}  {}",
                   line.share < 0.005 ? "" : fmt::format("{:.0f}%", 100 * line.share),
                   line.place.line, line.text),
       line.share < 0.005 && notes.empty() ? colours::dim : colours::text);
  if (!notes.empty()) tooltip(notes);
}

void sheet_source(View& view, const Explanation& explanation) {
  const auto costliest = std::ranges::max_element(explanation.lines, {}, &CostedLine::share);
  if (costliest == explanation.lines.end()) return;
  const bool has_finding =
      !explanation.findings.empty() && explanation.findings.front().place.line > 0;
  const Place target = has_finding ? explanation.findings.front().place : costliest->place;
  ImGui::BeginChild("source",
                    {0, std::max(ImGui::GetContentRegionAvail().y, 240 * view.theme.scale)}, {},
                    ImGuiWindowFlags_HorizontalScrollbar);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, view.theme.scale});
  std::string_view file;
  for (const CostedLine& line : explanation.lines) {
    if (std::exchange(file, line.place.file) != line.place.file) text(file, colours::accent);
    const FontScope font(view.theme.code);
    sheet_line(explanation, line);
    if (line.place == target && std::exchange(view.controls.source.scrolled_to, target) != target)
      ImGui::SetScrollHereY();
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

void sheet_fix(View& view, const Fix& fix) {
  {
    const FontScope font(view.theme.strong);
    wrapped(fmt::format("With this fix it is {} faster: {} before, and {} after",
                        format_factor(fix.gain.factor()), format_duration(fix.gain.before_ms),
                        format_duration(fix.gain.after_ms)),
            colours::good);
  }
  {
    const FontScope font(view.theme.small);
    for (const FixStep& step : fix.steps)
      wrapped(
          fmt::format("{}, {} faster: {}", step.place.name(), format_factor(step.gain), step.text));
    wrapped(results_text(fix), colours::dim);
  }
  if (ImGui::Button("Copy the patch")) view.commands.push_back(Command::copy_patch);
  ImGui::BeginChild("patch",
                    {0, std::max(ImGui::GetContentRegionAvail().y, 240 * view.theme.scale)}, {},
                    ImGuiWindowFlags_HorizontalScrollbar);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, view.theme.scale});
  {
    const FontScope font(view.theme.code);
    const std::string diff = fix.patch.diff();
    for (const SourceLine& line : source_lines(diff))
      text(line.text, line.text.starts_with('+')
                          ? colours::good
                          : (line.text.starts_with('-') ? colours::error : colours::dim));
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

}  // namespace

void draw_source_sheet(View& view) {
  sheet_header(view);
  if (view.explanations.empty()) return;
  const Explanation& explanation =
      view.explanations[std::min(view.controls.source.chosen, view.explanations.size() - 1)];
  view.controls.source.kernel = explanation.kernel;
  if (view.fix && view.fix->kernel == explanation.kernel) {
    if (view.fix->fix) return sheet_fix(view, *view.fix->fix);
    wrapped(no_fix_text(*view.fix), colours::warning);
  }
  sheet_findings(view, explanation);
  sheet_source(view, explanation);
}

}  // namespace embers
