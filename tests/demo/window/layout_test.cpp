// Nothing in the UI may leave its window, need scrolling, or print over other text.
#include <gtest/gtest.h>
#include <imgui.h>
#include <imgui_internal.h>

#include "demo/window/demo.hpp"

namespace embers::test {
namespace {

// A glyph is four vertices with a part of the font's texture; all else uses its white pixel.
std::vector<ImRect> glyphs_of(const ImDrawList& canvas) {
  std::vector<ImRect> glyphs;
  for (int i = 0; i + 3 < canvas.VtxBuffer.Size; ++i) {
    const ImDrawVert* corners = &canvas.VtxBuffer[i];
    if (corners[0].uv.x < corners[2].uv.x && corners[0].uv.y < corners[2].uv.y &&
        corners[0].uv.y == corners[1].uv.y && corners[0].pos.y == corners[1].pos.y &&
        corners[2].pos.y == corners[3].pos.y && corners[0].pos.x == corners[3].pos.x) {
      glyphs.emplace_back(corners[0].pos, corners[2].pos);
      i += 3;
    }
  }
  return glyphs;
}

std::string faults_in(const ImGuiWindow& window) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  ImRect frame = window.Rect();
  if (!ImRect({0, 0}, display).Contains(frame)) return "leaves the picture";
  if (window.ScrollMax.x > 1 || window.ScrollMax.y > 1)
    return fmt::format("scrolls by {}, {}", window.ScrollMax.x, window.ScrollMax.y);
  frame.Expand(1.01F);  // a border is smoothed over one pixel
  for (const ImDrawVert& vertex : window.DrawList->VtxBuffer) {
    if (!frame.Contains(vertex.pos))
      return fmt::format("draws at {}, {}", vertex.pos.x, vertex.pos.y);
  }
  const std::vector<ImRect> glyphs = glyphs_of(*window.DrawList);
  for (size_t i = 0; i < glyphs.size(); ++i) {
    for (size_t j = 0; j + 2 < i; ++j) {  // neighbours in a word may touch
      if (glyphs[j].Contains(glyphs[i].GetCenter()) && glyphs[i].Contains(glyphs[j].GetCenter()))
        return fmt::format("overprints at {}, {}", glyphs[i].Min.x, glyphs[i].Min.y);
    }
  }
  return "";
}

std::string layout_faults() {
  std::string faults;
  std::vector<ImRect> taken;
  for (const ImGuiWindow* window : ImGui::GetCurrentContext()->Windows) {
    if (!window->Active || window->Hidden || window->IsFallbackWindow) continue;
    std::string fault = faults_in(*window);
    if (std::ranges::any_of(taken,
                            [&](const ImRect& other) { return other.Overlaps(window->Rect()); }))
      fault = "covers another";
    taken.push_back(window->Rect());
    if (!fault.empty()) faults += fmt::format("{} {}. ", window->Name, fault);
  }
  return taken.empty() ? "nothing is shown" : faults;
}

Stats times_around(double ms) { return summarise({0.9 * ms, ms, 1.1 * ms}); }

// As full as experiments can make them.
void fill_measurements(Measurements& measured, const Status& status) {
  measured.ceilings = {.copy_gb_s = 2800, .gflops = 61000, .launch_us = 5};
  measured.evidence.clear();
  measured.sweeps.clear();
  for (const KernelWork& kernel : status.kernels) {
    if (measured.evidence.size() < 2) {
      Evidence& evidence = measured.evidence.emplace_back(Evidence{std::string(kernel.name)});
      for (const EvidenceRow& row : evidence_rows) evidence.*row.ms = times_around(123.4);
    }
    if (!kernel.tunable) continue;
    KernelSweep& sweep = measured.sweeps.emplace_back(KernelSweep{std::string(kernel.name)});
    for (const size_t size :
         {0, 1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096}) {
      Candidate& candidate = sweep.candidates.emplace_back(Candidate{{size}});
      candidate.result.ms = times_around(0.123 + 9.0 / static_cast<double>(size + 1));
      candidate.empty = scaled(candidate.result.ms, 0.3);
      candidate.slowed_by = {static_cast<Handicap>(std::min<size_t>(size / 24, 3)),
                             "A compute unit has 32 warps to run while others wait, against 48 at "
                             "size 512. The limit is local memory: 31.0 KiB for each group."};
    }
    sweep.winner = 16;
  }
  RemedyRace& race = measured.remedies.emplace();
  race.as_it_is.ms = times_around(123);
  for (const char* what : {"the release build", "8 items per work-item", "-cl-fast-relaxed-math",
                           "local size 1024 for integrate"})
    race.tried.emplace_back(Remedy{what, "build", "release"}, Result()).second.ms =
        times_around(12);
}

class Layout : public testing::TestWithParam<const char*> {
 protected:
  void open(Size size) {
    demo_.emplace(Settings{.scene = GetParam(), .particles = 600, .size = size},
                  DemoOptions{.headless = true, .live = false});
    change("local_size", "7");
    change("seed", "2");
    demo_->controls().shows_hint = true;
  }

  void change(const char* key, std::string_view value, int frames = 4) {
    Settings settings = demo_->run().settings();
    find_field(key).parse(settings, value);
    demo_->run().apply(settings);
    for (; frames > 0; --frames) demo_->frame();
  }

  std::string faults_with(const char* key, std::string_view value) {
    change(key, value, 0);
    LiveRun& run = demo_->run();
    fill_measurements(run.investigator().measured, run.status());
    demo_->save_screenshot("/dev/null");
    return layout_faults();
  }

  std::optional<Demo> demo_;
};
INSTANTIATE_TEST_SUITE_P(Scenes, Layout,
                         testing::Values("fountain", "flow", "galaxy", "collide", "fluid"),
                         [](const auto& test) { return test.param; });

TEST_P(Layout, HoldsEveryTabAndTheOverlay) {
  const bool is_fullest = std::string_view(GetParam()) == "fluid";
  for (const Size size : {Size{1280, 720}, Size{1920, 1080}, Size{3840, 2160}}) {
    if (size.width > 1280 && !is_fullest) break;
    open(size);
    if (size.width == 3840) change("ui_scale", "2", 0);
    for (const std::string_view tab : names_of(Tab{}))
      EXPECT_EQ(faults_with("tab", tab), "") << tab << " at " << size.width;
    for (const char* ui : {"overlay", "compact"})
      EXPECT_EQ(faults_with("ui", ui), "") << ui << size.width;
  }
}

// A tooltip is a window too, so it may not lie over the panel.
TEST(Tooltips, CoverNothingInThePanel) {
  Demo demo({.particles = 600}, {.headless = true, .live = false});
  for (int frame = 0; frame < 8; ++frame) demo.frame();
  int seen = 0;
  for (int y = 70; y < 580; y += 30) {
    ImGui::GetIO().MousePos = {y < 270 ? 300.0F : 40.0F, static_cast<float>(y)};
    for (int frame = 0; frame < 4; ++frame) demo.save_screenshot("/dev/null");
    seen += static_cast<int>(
        std::ranges::count_if(ImGui::GetCurrentContext()->Windows, [](const ImGuiWindow* window) {
          return window->Active && (window->Flags & ImGuiWindowFlags_Tooltip) != 0;
        }));
    EXPECT_EQ(layout_faults(), "") << "at " << y;
  }
  EXPECT_GT(seen, 5);
}

TEST(LayoutCheck, SeesAPanelThatHasNoRoom) {
  Demo demo({.particles = 600, .size = {640, 200}}, {.headless = true, .live = false});
  demo.save_screenshot("/dev/null");
  EXPECT_NE(layout_faults().find("panel "), std::string::npos);
}

}  // namespace
}  // namespace embers::test
